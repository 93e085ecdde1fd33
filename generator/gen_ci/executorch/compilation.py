"""The rule that a family's own sources compile against the headers that the checkout has.

Any C++ compiler can check a call against a vendor library's declarations, so a mismatch between a
family and its pinned library shows without the vendor's compiler or its licence.
"""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gen_ci.errors import InputError, SurroundingsError
from gen_ci.executorch.build import Build
from gen_ci.executorch.files import THIRD_PARTY, shown
from gen_ci.executorch.layout import Family
from gen_ci.executorch.rules import Rule
from gen_ci.findings import Finding
from gen_ci.resources import RUNNER

MAX_SECONDS = 300  # for one file

# For a family whose library the runner models: a source that declares both the real and the model.
_DECLARATIONS = {"hifi": RUNNER / "dsp/check_declarations.cpp"}

# Libraries include this to learn the core's options. An empty one describes a core with none.
_CORE_HEADER = "xtensa/config/core-isa.h"
_ERROR = re.compile(r"^(?P<file>.+?):(?P<line>\d+):\d+: (?:fatal )?error: (?P<text>.*)", re.M)
# Cadence's compiler brings the headers under xtensa/, and the names of the DSP's instructions.
# XT_KERNEL_CHECK only looks like one: it is ExecuTorch's.
_INTRINSIC = re.compile(
    r"\bxtensa/[\w/.-]+|(?<=')(?<!did you mean ')(?!XT_KERNEL)(?:AE|XT|IVP|PDX|ae|xb|xt)_\w+(?=')"
)


class Compiled(NamedTuple):
    findings: list[Finding]
    checked: int  # how many sources compiled, or failed for a reason of their own


def compile_family(family: Family, build: Build, compiler: str) -> Compiled:
    sources = [source for source in build.sources if _is_own(source, family)]
    with tempfile.TemporaryDirectory(prefix="gen-ci-audit-") as stand_ins:
        header = Path(stand_ins, _CORE_HEADER)
        header.parent.mkdir(parents=True)
        header.touch()
        command = [
            *_words(compiler),
            *("-std=c++17", "-fsyntax-only", "-w", f"-idirafter{stand_ins}"),
            *(f"-I{folder}" for folder in build.include_folders),
            *(f"-D{definition}" for definition in build.definitions),
        ]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(partial(_check, command), sources))
        model = _DECLARATIONS.get(family.name)
        mismatches = _check([*command, f"-I{family.folder}"], model) if model else []
    unchecked = sum(any(each.rule == Rule.UNCHECKED.id for each in found) for found in results)
    findings = [each for found in results for each in found]
    return Compiled([*findings, *mismatches], len(sources) - unchecked)


def _words(compiler: str) -> list[str]:
    with suppress(ValueError):
        if words := shlex.split(compiler):
            return words
    raise InputError(f"--compiler: expected a command with balanced quotes, not {compiler!r}")


def _is_own(path: Path, family: Family) -> bool:
    is_inside = path.is_relative_to(family.folder)
    return is_inside and set(path.relative_to(family.folder).parts).isdisjoint(THIRD_PARTY)


def _check(command: list[str], source: Path) -> list[Finding]:
    try:
        result = subprocess.run(
            [*command, source],
            env={**os.environ, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=MAX_SECONDS,
        )
    except OSError as error:
        raise SurroundingsError(f"cannot run the compiler {command[0]}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        return [Rule.COMPILE.finding(f"it compiles for more than {MAX_SECONDS} s", shown(source))]
    if result.returncode == 0:
        return []
    errors = list(_ERROR.finditer(result.stderr))
    if not errors:
        raise SurroundingsError(f"the compiler fails on {shown(source)}: {result.stderr.strip()}")
    if needed := next(filter(None, (_INTRINSIC.search(each["text"]) for each in errors)), None):
        message = f"it needs {needed[0]} from Cadence's compiler, so it is not checked"
        return [Rule.UNCHECKED.finding(message, shown(source))]
    return list(_findings(errors))


def _findings(errors: list[re.Match[str]]) -> Iterator[Finding]:
    """One for each file at fault, since a changed library gives dozens of errors in each."""
    by_file: dict[str, list[re.Match[str]]] = {}
    for error in errors:
        by_file.setdefault(error["file"], []).append(error)
    for file, (first, *others) in by_file.items():
        more = f" (and {len(others)} more)" if others else ""
        yield Rule.COMPILE.finding(first["text"] + more, shown(Path(file)), int(first["line"]))
