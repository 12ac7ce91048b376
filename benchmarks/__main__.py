"""python -m benchmarks [NAME ...] prints a Markdown table. Run it on an otherwise idle machine."""

import importlib
import sys
import warnings

from threadpoolctl import threadpool_limits

NAMES = ["letters", "sampling", "additive", "probability", "command"]

# The peers warn freely.
warnings.simplefilter("ignore")
print("| Work | reportgen | Peer | Ratio | Target |\n|---|---|---|---|---|")
for name in sys.argv[1:] or NAMES:
    benchmark = importlib.import_module(f"benchmarks.{name}")
    # One core for both sides.
    with threadpool_limits(1):
        for row in benchmark.measure():
            print(row, flush=True)
