"""Exports the operator sweep: bundles that hold a program, its inputs and its expected outputs.

Run it with a Python that imports the ExecuTorch under test as `executorch`.
"""

import argparse
import fnmatch
import functools
import gc
import logging
import multiprocessing
import os
import sys
import traceback
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets operators/*.bpte and models/*.bpte")
    parser.add_argument("only", nargs="*", default=["*"], help="globs, such as 'operators/im2row*'")
    parser.add_argument("--seed", type=int, default=0, help="other seeds draw other inputs")
    arguments = parser.parse_intermixed_args()

    # The work is spread over processes, and a forked copy of a thread pool can hang.
    os.environ["OMP_NUM_THREADS"] = "1"
    # ExecuTorch repeats its deprecation notices for each export, which would bury an error.
    warnings.simplefilter("ignore", FutureWarning)
    logging.disable(logging.WARNING)
    from sweep.bundles import BUNDLES

    gc.freeze()  # or each collection walks through all of torch
    for pattern in arguments.only:
        if not fnmatch.filter(BUNDLES, pattern):
            parser.error(f"no bundle is called {pattern}; there are:\n  " + "\n  ".join(BUNDLES))
    names = [name for name in BUNDLES if any(fnmatch.fnmatch(name, p) for p in arguments.only)]

    export = functools.partial(_export, arguments.folder, arguments.seed)
    with ProcessPoolExecutor(
        min(len(names), len(os.sched_getaffinity(0)), 8), multiprocessing.get_context("fork")
    ) as pool:
        exported = sum(pool.map(export, names))
    print(f"Exported {exported} of {len(names)} bundles to {arguments.folder}.")
    return 0 if exported == len(names) else 1


def _export(folder: Path, seed: int, name: str) -> bool:
    """One bundle's failure does not hide the next one's."""
    from sweep.bundles import BUNDLES
    from sweep.draw import Draw

    file = folder / f"{name}.bpte"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        file.write_bytes(BUNDLES[name](Draw(f"{seed} {name}")))
    except Exception:
        print(f"error: cannot export {name}:\n{traceback.format_exc()}", file=sys.stderr)
        return False
    return True


if __name__ == "__main__":
    sys.exit(main())
