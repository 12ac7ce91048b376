"""Runs chunks in this process or in several."""

import gc
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import AbstractContextManager
from functools import cache
from itertools import islice

import cloudpickle
import loky

from reportgen.core.problems import blaming
from reportgen.runner.chunks import Chunk, ChunkWorker, Finished

# Workers take about this long to start, so less work than this is done without them.
WORKER_START_SECONDS = 3
WARM_UP_SECONDS = 1
# Each worker has one core, and the libraries' own threads would fight over them.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1")

_parcel: bytes


def finish_chunks(worker: ChunkWorker, chunks: Sequence[Chunk], processes: int | None) -> Iterator[Finished]:
    """In the order in which they finish. By default on every core, if there is work enough to gain from it."""
    done, cores = 0, loky.cpu_count()
    while processes is None and done < len(chunks):
        started = time.monotonic()
        yield worker(chunks[done])
        done, seconds = done + 1, time.monotonic() - started
        # The first chunk also pays for loading fonts and kernels.
        seconds -= WARM_UP_SECONDS if done == 1 else 0
        if seconds * (len(chunks) - done) * (1 - 1 / cores) > WORKER_START_SECONDS:
            processes = cores
    processes = min(processes or 1, len(chunks) - done)
    yield from _in_processes(worker, chunks[done:], processes) if processes > 1 else map(worker, chunks[done:])


def _in_processes(worker: ChunkWorker, chunks: Sequence[Chunk], processes: int) -> Iterator[Finished]:
    with _travelling():
        parcel = cloudpickle.dumps(worker)
    pool = loky.ProcessPoolExecutor(processes, initializer=_receive, initargs=(parcel,), env=_ONE_THREAD)
    waiting = iter(chunks)
    try:
        running = {pool.submit(_finish, chunk) for chunk in islice(waiting, 2 * processes)}
        while running:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            running |= {pool.submit(_finish, chunk) for chunk in islice(waiting, len(finished))}
            yield from (future.result() for future in finished)
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()


def _travelling() -> AbstractContextManager[None]:
    return blaming("The model cannot be copied to other processes.", "Run it with one worker.", key="model")


def _receive(parcel: bytes) -> None:
    global _parcel
    _parcel = parcel


@cache
def _worker() -> ChunkWorker:
    """Unpacked with the first chunk, since an error in a pool's initializer is lost."""
    with _travelling():
        worker: ChunkWorker = cloudpickle.loads(_parcel)
    # The libraries' objects live for ever, so the collector need not walk them again and again.
    gc.freeze()
    return worker


def _finish(chunk: Chunk) -> Finished:
    return _worker()(chunk)
