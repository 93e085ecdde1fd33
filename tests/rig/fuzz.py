"""Damages a file in seeded ways, and reads it in bounded time and memory."""

import multiprocessing
import os
import random
import resource
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from gen_ci.errors import InputError

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))  # more for a longer run by hand
MAX_CPU_SECONDS = 60 * ROUNDS
MAX_EXTRA_BYTES = 1 << 30

NUMBERS = [b"\0\0\0\0", b"\1\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\x80"]


def damage(content, chance, inserts):
    content = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 8])):
        # An ELF file's tables are at its two ends.
        at = chance.choice([chance.randrange(200), -chance.randrange(900), chance.getrandbits(20)])
        at %= len(content)
        insert = chance.choice([*inserts, chance.randbytes(1)])
        if inserts is NUMBERS:
            content[at : at + len(insert)] = insert
        else:
            content[at : at + chance.choice([0, 0, 1, 9])] = insert * chance.choice([1, 1, 1, 3000])
    return bytes(content)


def _outcomes(read, path, content, inserts, count):
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (size + MAX_EXTRA_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS,) * 2)
    outcomes = Counter()
    for seed in range(count * ROUNDS):
        path.write_bytes(damage(content, random.Random(seed), inserts))
        try:
            outcomes["refused" if read(path) else "read"] += 1
        except InputError as error:
            outcomes["refused" if path.name in str(error) else f"unclear: {error}"] += 1
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    return outcomes


def fuzz(read, path, content, inserts, count):
    """`read` returns the errors that it finds, or raises one."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        outcomes = pool.submit(_outcomes, read, path, content, inserts, count).result()
    return set(outcomes)
