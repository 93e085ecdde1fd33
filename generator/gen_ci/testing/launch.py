"""Finds a job's tests after its build, and settles all that each one needs to run."""

import hashlib
import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gen_ci.errors import FailureError
from gen_ci.findings import unknown
from gen_ci.image.elf import machine_of
from gen_ci.image.raw import has_raw_suffix, original_of
from gen_ci.matrix.tests import NUMBER, PLACEHOLDER, WHOLE_TEST, Test
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.steps.workspace import Workspace
from gen_ci.system.files import sha256_of
from gen_ci.system.text import printable
from gen_ci.testing.globs import is_glob, patterns_by_name
from gen_ci.testing.simulator import fill


class Instance(NamedTuple):
    """A test of the matrix, or one match of its `each`."""

    key: str  # under `tests`
    test: Test
    marks: dict[str, str]  # why it is known to fail, by the name of a case or for the whole
    match: str | None = None  # its path, spelled as the matrix would
    label: str | None = None  # its file name, or its path if another match has that name too

    @property
    def name(self) -> str:
        return printable(f"{self.key}/{self.label}") if self.label else self.key

    def fill(self, text: str) -> str:
        if not (self.match and "{" in text):
            return text
        values = {"each": self.match, "stem": PurePosixPath(self.match).stem}
        return PLACEHOLDER.sub(lambda found: values[found[1]], text)


class Launch(NamedTuple):
    """Its paths start at the root, whose commas and spaces a simulator might misread."""

    name: str
    test: Test
    program: str
    args: list[str]
    command: list[str]
    uart: str | None  # the file that takes the program's output
    exits: bool
    numbers: Sequence[str]  # those of the file that `equal` names
    broken: str | None  # why the whole test is known to fail
    broken_cases: dict[str, str]


def find_tests(workspace: Workspace) -> list[Instance]:
    found: list[Instance] = []
    for key, test in workspace.job.tests.items():
        found += _matches(workspace, key, test) if test.each else [Instance(key, test, test.broken)]
    return found


def programs_of(workspace: Workspace) -> dict[str, Path]:
    """The programs of a job's tests after its build, by the names that the matrix would use."""
    return {
        each.fill(each.test.program): workspace.root / _program(workspace, each)
        for each in find_tests(workspace)
    }


def launch_of(workspace: Workspace, instance: Instance) -> Launch:
    job, test = workspace.job, instance.test
    program = _program(workspace, instance)
    args = [_resolve(workspace, instance, each, "args") for each in test.args]
    command, uart = [program, *args], None
    if job.simulator:
        place = "cores", str(job.key.core), "simulator", "command"
        template = [workspace.expand(word, place) for word in job.simulator.command]
        if any("{uart}" in word for word in template):
            uart = f"{WORK_FOLDER}/uart/{job.id}/{file_name(instance.name)}.log"
        command = fill(template, program, args, uart or "")
    marks = dict(instance.marks)
    return Launch(
        name=instance.name,
        test=test,
        program=program,
        args=args,
        command=command,
        uart=uart,
        exits=job.simulator.exits if job.simulator else True,
        numbers=_numbers_in_file(workspace, instance),
        broken=marks.pop(WHOLE_TEST, None),
        broken_cases=marks,
    )


def file_name(test: str) -> str:
    """Without the characters that a simulator's options or an artifact of Actions cannot hold."""
    return re.sub(r"[^\w./+-]", lambda found: f"%{ord(found[0]):02X}", test)


def digest_of_inputs(workspace: Workspace, launch: Launch) -> str:
    """The same for two runs that give their programs the same arguments and data.

    An image is no input, even as the argument of a script: it is what the runs compare.
    """
    digest, program = hashlib.sha256(), os.path.normpath(launch.program)
    for argument in launch.args:
        names = filter(None, (argument, argument.partition("=")[2]))
        files = {name: path for name in names if os.path.isfile(path := workspace.root / name)}  # noqa: PTH113 (never raises)
        for name, path in files.items():
            if os.path.normpath(name) == program or _is_image(workspace, path, program):
                argument = argument.removesuffix(name)  # which may hold a version
            else:
                digest.update(sha256_of(path))
        portable = workspace.secrets.mask(argument).replace(str(workspace.root), "")
        digest.update(os.fsencode(f"{portable}\0"))
    return digest.hexdigest()


def _is_image(workspace: Workspace, path: Path, program: str) -> bool:
    """Nothing tells a raw image from data that a job made, so such data lifts no limit either."""
    if machine_of(path) is not None:
        return True
    return has_raw_suffix(path) and (
        not workspace.is_source(path) or original_of(path) not in (None, workspace.root / program)
    )


def _matches(workspace: Workspace, key: str, test: Test) -> list[Instance]:
    place, paths = workspace.job.place("tests", key), set()
    for pattern in test.each:
        found = workspace.find(workspace.expand(pattern, (*place, "each")))
        files = [name for name in found if (workspace.root / workspace.locate(name)).is_file()]
        if not files:
            raise FailureError(f"the test {key} has nothing to run: no file matches {pattern}")
        paths.update(_without_side_files(workspace, files) if test.program == "{each}" else files)
    names = {path: posixpath.basename(path) for path in sorted(paths)}
    namesakes = Counter(names.values())
    labels = {
        path: name if namesakes[name] == 1 else path.lstrip("./") for path, name in names.items()
    }
    marks: dict[str, dict[str, str]] = {label: {} for label in labels.values()}
    unused = dict(test.broken)
    for label, mark, part in _marked(marks.keys(), test.broken):
        marks[label][part] = test.broken[mark]
        unused.pop(mark, None)
    for mark in unused:
        file = mark.partition("/")[0]
        if not is_glob(file):
            raise workspace.error((*place, "broken", mark), unknown("file", file, labels.values()))
    return [Instance(key, test, marks[label], path, label) for path, label in labels.items()]


def _without_side_files(workspace: Workspace, names: list[str]) -> list[str]:
    """A build leaves files such as `test_add.map` or `test_add.bin` beside `test_add.elf`."""

    def is_program(name: str) -> bool:
        with (workspace.root / workspace.locate(name)).open("rb") as file:
            is_script = file.read(2) == b"#!"
        return is_script or machine_of(Path(file.name)) is not None

    def stems(name: str) -> Iterator[str]:
        while (stem := posixpath.splitext(name)[0]) != name:
            yield (name := stem)

    if len({posixpath.splitext(name)[1] for name in names}) == 1:  # then no file need be opened
        return names
    programs = set(filter(is_program, names))
    owners = programs | {posixpath.splitext(name)[0] for name in programs}
    suffixes = {posixpath.splitext(name)[1] for name in programs}
    # Beside `add.sh`, `add.slow.sh` is another test, even with no `#!`.
    return [
        name
        for name in names
        if posixpath.splitext(name)[1] in suffixes or owners.isdisjoint(stems(name))
    ]


def _marked(labels: Collection[str], marks: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Each label with each mark of the form FILE or FILE/CASE for it, and what that names of it."""
    for slashes in {label.count("/") for label in labels}:
        by_file: dict[str, list[tuple[str, str]]] = {}
        for mark in marks:
            parts = mark.split("/")
            file, case = "/".join(parts[: slashes + 1]), "/".join(parts[slashes + 1 :])
            by_file.setdefault(file, []).append((mark, case or WHOLE_TEST))
        as_deep = {each for each in labels if each.count("/") == slashes}
        for label, files in patterns_by_name(by_file, as_deep).items():
            yield from ((label, mark, part) for file in files for mark, part in by_file[file])


def _resolve(workspace: Workspace, instance: Instance, text: str, *keys: str) -> str:
    place = workspace.job.place("tests", instance.key, *keys)
    return workspace.locate(instance.fill(workspace.expand(workspace.locate(text), place)))


def _program(workspace: Workspace, instance: Instance) -> str:
    program = _resolve(workspace, instance, instance.test.program, "program")
    return f"./{program}" if "/" not in program or program.startswith("-") else program


def _numbers_in_file(workspace: Workspace, instance: Instance) -> list[str]:
    values, keys = instance.test.expect.values, ("expect", "values", "equal")
    if not (values and values.file):
        return []
    file = _resolve(workspace, instance, values.file, *keys)
    place = workspace.job.place("tests", instance.key, *keys)
    try:
        text = (workspace.root / file).read_text(encoding="utf-8-sig")
    except OSError as error:
        message = f"{file!r} is neither a number nor a file that can be read: {error.strerror}"
        raise workspace.error(place, message) from None
    except UnicodeDecodeError:
        raise workspace.error(place, f"save {file} as plain UTF-8 text") from None
    numbers: list[str] = []
    for index, line in enumerate(text.split("\n"), 1):
        words = re.findall(r"[^\s,\[\]]+", line.partition("#")[0])
        if wrong := next((word for word in words if not NUMBER.fullmatch(word)), None):
            raise workspace.error(place, f"{file}:{index}: {wrong[:40]!r} is not a number")
        numbers += words
    if not numbers:
        raise workspace.error(place, f"{file} holds no number")
    return numbers
