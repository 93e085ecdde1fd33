"""Runs a family's CMake code inside probe/CMakeLists.txt, and returns what that recorded."""

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from cmake import CMAKE_BIN_DIR

from gen_ci.executorch.files import unreadable
from gen_ci.executorch.layout import SOURCE_FOLDERS, Family

MAX_SECONDS = 30
MAX_UNKNOWN_COMMANDS = 40
LISTS = "CMakeLists.txt"

_CMAKE = Path(CMAKE_BIN_DIR, "cmake")
_PROBE = Path(__file__).with_name("probe")
_TOOLCHAIN_OPTIONS = tuple(
    f"CMAKE_{name}" for name in ("GENERATOR", "MAKE_PROGRAM", "PROJECT_", "SYSTEM_", "TOOLCHAIN_")
)
_ERROR = re.compile(r"^CMake Error(.*?)(?=^CMake (?:Error|Warning|Deprecation)|\Z)", re.M | re.S)
_PLACE = re.compile(r"^(?: at |  |)(/.*?):(\d+)(?: \(\w+\))?:?$", re.M)


class Configuration(NamedTuple):
    source: Path
    options: Mapping[str, str]


class Fact(NamedTuple):
    """One thing that the probe saw the CMake code do."""

    kind: str
    folder: Path  # where its relative paths start
    file: Path
    arguments: list[str]


class Fault(NamedTuple):
    message: str
    places: list[tuple[Path, int]]  # innermost first


class Evaluation(NamedTuple):
    facts: list[Fact]
    faults: list[Fault]
    build_folder: Path


def entries(family: Family) -> list[Path]:
    """The family's own folders that have CMake code."""
    if (family.folder / LISTS).is_file():
        return [family.folder]
    folders = (family.folder / name for name in SOURCE_FOLDERS)
    return [folder for folder in folders if (folder / LISTS).is_file()]


def evaluate(family: Family, configuration: Configuration, root: Path) -> Evaluation:
    above = (folder for folder in family.folder.parents if folder.is_relative_to(root))
    variables = {
        **{
            # Other variables than GEN_CI_ROOT have no value here. A leading slash puts a path that
            # starts with one outside the checkout, where it is not reported as missing.
            name: value.replace("$ENV{GEN_CI_ROOT}", str(root)).replace("$ENV{", "/$ENV{")
            for name, value in configuration.options.items()
            if not name.startswith(_TOOLCHAIN_OPTIONS)
        },
        "GEN_CI_SOURCE": configuration.source,
        "GEN_CI_BACKEND": family.backend,
        "GEN_CI_OUTER": next((folder for folder in above if (folder / LISTS).is_file()), ""),
        "GEN_CI_ENTRIES": ";".join(map(str, entries(family))),
    }
    unknown: list[str] = []
    while True:  # CMake stops at a command that it does not know, so learn them one by one
        try:
            evaluation = _run({**variables, "GEN_CI_UNKNOWN": ";".join(unknown)})
        except subprocess.TimeoutExpired:
            cause = f"its CMake code runs for more than {MAX_SECONDS} seconds"
            raise unreadable(family.folder, cause) from None
        messages = "".join(fault.message for fault in evaluation.faults)
        command = re.search(r'Unknown CMake command "(\w+)"', messages)
        if not command or len(unknown) == MAX_UNKNOWN_COMMANDS:
            return evaluation
        unknown.append(command[1])


def _run(variables: Mapping[str, object]) -> Evaluation:
    with tempfile.TemporaryDirectory(prefix="gen-ci-audit-") as scratch:
        build = Path(scratch).resolve()
        facts = build / "facts"
        facts.touch()
        # Nothing is built, but CMake insists on a build program, so it is given itself.
        own = {
            "GEN_CI_FACTS": facts,
            "CMAKE_MAKE_PROGRAM": _CMAKE,
            "CMAKE_SYSTEM_NAME": "Generic",
        }
        options = [f"-D{name}={value}" for name, value in {**own, **variables}.items()]
        result = subprocess.run(
            [_CMAKE, "-S", _PROBE, "-B", build, "-Wno-dev", "--no-warn-unused-cli", *options],
            env={},  # so that a laptop and a job agree
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=MAX_SECONDS,
        )
        *lines, _ = os.fsdecode(facts.read_bytes()).split("\x1e")
    faults = [_fault(text) for text in _ERROR.findall(result.stderr.decode(errors="replace"))]
    return Evaluation([_fact(line) for line in lines if line.count("\x1f") > 1], faults, build)


def _fact(line: str) -> Fact:
    kind, folder, file, *arguments = line.split("\x1f")
    return Fact(kind, Path(folder), Path(file), arguments)


def _fault(text: str) -> Fault:
    places = [(Path(os.path.normpath(file)), int(line)) for file, line in _PLACE.findall(text)]
    message = text.partition("Call Stack")[0].partition("\n")[2] or text
    return Fault(" ".join(message.split()), places)
