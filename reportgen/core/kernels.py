"""Compiles the few hot loops."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """A kernel allocates nothing: its caller passes every array, and reference counting, which is dear, is off."""
    # Sums may be reordered, so that they vectorise. NaN keeps its meaning.
    settings = {"nogil": True, "fastmath": {"reassoc"}, "error_model": "numpy", "_nrt": False, "forceinline": True}
    compiled: Function
    try:
        # Beside the source, or in the user's cache folder where the package is read-only.
        compiled = numba.njit(cache=True, **settings)(function)
    except RuntimeError:
        compiled = numba.njit(**settings)(function)
    return compiled


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[Any], Any]:
    """A processor instruction on one 64-bit word, for use inside kernels."""

    def typed(context: Any, word: Any) -> Any:
        return numba.uint64(numba.uint64), lambda context, builder, signature, words: emit(builder, words[0])

    instruction: Callable[[Any], Any] = intrinsic(typed)
    return instruction


count_ones = _instruction(lambda builder, word: builder.ctpop(word))
# 64 for a word with no bit set.
trailing_zeros = _instruction(lambda builder, word: builder.cttz(word, numba.core.cgutils.false_bit))
