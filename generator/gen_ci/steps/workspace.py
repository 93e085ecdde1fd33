"""A job at work: its folder, what its children see, and the paths that the matrix gives it."""

import glob
import logging
import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from gen_ci.errors import InputError, InvalidFileError
from gen_ci.findings import Finding
from gen_ci.folder.job_folder import JobFolder
from gen_ci.folder.sources import git_list
from gen_ci.guard.secrets import Secrets
from gen_ci.matrix.reader import KeyPath, Problem
from gen_ci.matrix.stages import BUILD_FOLDER
from gen_ci.matrix.values import expand
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.steps.step_files import Exports
from gen_ci.system.children import Children
from gen_ci.system.process import Child
from gen_ci.system.text import first_few, printable
from gen_ci.toolchain.provide import Installation

_log = logging.getLogger(__name__)


@dataclass
class Workspace:
    project: Project
    job: Job
    folder: JobFolder
    variables: dict[str, str]  # the whole environment of its children
    installation: Installation
    secrets: Secrets
    children: Children
    reports: Path  # in the user's checkout
    uses_ccache: bool
    is_base: bool = False  # it runs a base commit, only for the figures to compare with
    exports: Exports = field(default_factory=lambda: Exports({}, []))  # what its scripts have set
    masks: list[str] = field(default_factory=list)  # what they have asked to hide
    changed_lines: Mapping[str, set[int]] = field(default_factory=dict)  # by path from the root
    warnings: list[Finding] = field(default_factory=list)  # of compilers, on those lines

    @property
    def root(self) -> Path:
        """Where the matrix's paths start for this job."""
        return self.folder.path

    @property
    def scratch(self) -> Path:
        return self.folder.scratch

    @property
    def build_stamp(self) -> Path:
        """Its date is when the build began."""
        return self.scratch / "build-began"

    @property
    def configured(self) -> set[str]:
        """The names of the variables that the matrix and its scripts set."""
        cmake = self.job.stage.cmake
        own = (setting.name for setting in self.job.environment)
        given = *self.installation.variables, *self.exports.variables
        return {*given, *own, *(cmake.env if cmake else ())}

    @cached_property
    def _tracked(self) -> set[str]:
        return set(git_list(self.root, "--recurse-submodules"))

    def is_source(self, path: Path) -> bool:
        """Whether git tracks it, and neither this job's build nor an earlier job has written it."""
        name = os.path.relpath(path.resolve(), self.root.resolve())
        is_built = path.stat().st_mtime_ns > self.build_stamp.stat().st_mtime_ns
        return name in self._tracked and not (is_built or self.folder.has_received(name))

    def start(
        self,
        command: Sequence[str],
        variables: Mapping[str, str],
        directory: str = ".",
        *,
        terminal: bool = False,
    ) -> Child:
        self.children.raise_if_stopped()
        folder = self.root if directory == "." else self.root / directory
        if _log.isEnabledFor(logging.DEBUG):
            _log.debug("%s: in %s: %s", self.job.id, folder, self.quoted(command))
        return Child(command, folder, variables, self.children, terminal=terminal)

    def quoted(self, words: Iterable[str]) -> str:
        """One line that a shell would split into these words, but with the secrets masked."""
        return printable(shlex.join(map(self.secrets.mask, words))).replace("\n", "\\n")

    def for_people(self, text: str) -> str:
        """A message with the user's own paths, no secret, and nothing that steers a terminal."""
        return printable(self.secrets.mask(self.folder.in_users_terms(text)))

    def export(self, exports: Exports) -> None:
        if exports.variables:  # not their values, which a later line may ask to mask
            _log.debug("%s: a script set %s", self.job.id, first_few(exports.variables))
        self.variables |= exports.variables
        self.variables["PATH"] = os.pathsep.join([*exports.path, self.variables["PATH"]])
        before = self.exports
        self.exports = Exports(before.variables | exports.variables, exports.path + before.path)

    def add_mask(self, text: str) -> None:
        if text.strip():
            self.masks.append(text)
            self.secrets.add("a value that a script masked", text)

    def notes(self) -> dict[str, Any]:
        """What the scripts have set so far, for an incremental run to `recall`."""
        return {"exports": self.exports, "masks": self.masks}

    def recall(self, notes: Mapping[str, Any]) -> None:
        self.export(Exports(*notes.get("exports", ({}, []))))
        for text in notes.get("masks", ()):
            self.add_mask(text)

    def for_later_steps(self) -> Exports:
        """The toolchain's variables, as the job has set them, and its scripts' own."""
        names = *self.installation.variables, *self.exports.variables
        path = self.exports.path + self.installation.path
        return Exports({name: self.variables[name] for name in names}, path)

    def locate(self, text: str) -> str:
        """In a CMake stage, put the real build folder for `cmake-out`, also after `--option=`."""
        if not self.job.stage.cmake:
            return text
        return re.sub(rf"(^|=)(?:\./)?{BUILD_FOLDER}(?=/|$)", rf"\1{self.job.build_folder}", text)

    def find(self, pattern: str) -> list[str]:
        """The paths that a path or a glob of the matrix stands for, spelled as the matrix would."""
        located = self.locate(pattern)
        if (self.root / located).exists():  # a name may hold brackets
            return [pattern]
        names = self.glob(located)
        if located == pattern:
            return names
        return [BUILD_FOLDER + name.removeprefix(self.job.build_folder) for name in names]

    def glob(self, pattern: str) -> list[str]:
        found = glob.glob(pattern, root_dir=self.root, recursive=True)  # noqa: PTH207
        return sorted(os.path.normpath(each) for each in found if (self.root / each).exists())

    def expand(self, text: str, place: KeyPath, variables: Mapping[str, str] | None = None) -> str:
        """`place` is that of the text in the matrix, for the error if a variable is not set."""
        try:
            return expand(text, variables or self.variables)
        except InputError as error:
            raise self.error(place, str(error)) from None

    def error(self, place: KeyPath, message: str) -> InvalidFileError:
        return self.project.document.error(Problem(place, message))
