"""Decides how much of a job's last run may stay, so that the verdict is that of a clean build.

A build tool can be trusted with an edited source file. It cannot be trusted with a changed
Makefile or CMake file, or with a deleted source: the old outputs would stay, and pass for new ones.
"""

import logging
import posixpath
import re
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from gen_ci.folder.source_copy import Changes
from gen_ci.pipeline.job import Job

_log = logging.getLogger(__name__)

CMAKE_STAMP = ".gen-ci-configuration"  # in the build folder, once CMake has configured it
CMAKE_CURRENT = ".gen-ci-current"  # beside it, for as long as CMake need not configure again

_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".s", ".S", ".asm")
_CMAKE_CODE = re.compile(r"(CMakeLists\.txt|CMake(User)?Presets\.json|\.cmake(\.in)?)$")
# Only a build tool reads these, and a compiler that fails leaves no half of one.
_INTERMEDIATE = (".o", ".obj", ".d", ".ninja_log", ".ninja_deps", CMAKE_STAMP)
# Build tools read these, and do not notice when they change.
_BUILD_VARIABLE = re.compile(
    r"PATH|CC|CXX|ASM|(C|CPP|CXX|ASM|LD)FLAGS|CMAKE_(?!BUILD_PARALLEL_LEVEL).*|.*_ROOT|ZEPHYR_.*"
)


class Reuse(NamedTuple):
    """Which files of the last run may stay."""

    setup: bool  # what `setup` made
    cmake_folder: str | None  # with a slash at its end, in a CMake stage
    cmake: bool  # what is in that folder
    script_objects: bool  # the object files that scripts built
    script_files: bool  # all else that scripts made
    configuration: bool  # so that CMake need not configure again
    outputs: bool  # even the declared outputs, which are otherwise made again

    def __str__(self) -> str:
        parts = {
            "what `setup` made": self.setup,
            "CMake's build folder": self.cmake_folder and self.cmake,
            "CMake's configuration": self.cmake_folder and self.cmake and self.configuration,
            "the scripts' object files": self.script_objects,
            "the scripts' other files": self.script_files,
            "the declared outputs": self.outputs,
        }
        return ", ".join(part for part, stays in parts.items() if stays) or "nothing"

    def keeps(self, name: str, *, is_declared: bool) -> bool:
        if name.endswith(CMAKE_CURRENT):
            return self.cmake and self.configuration
        if self.cmake_folder and name.startswith(self.cmake_folder):
            objects, files = self.cmake, self.cmake
        else:
            objects, files = self.script_objects, self.script_files
        return (files and not is_declared) or (objects and name.endswith(_INTERMEDIATE))


def decide(
    job: Job,
    changes: Changes,
    sources: Iterable[str],
    *,
    same_setup: bool,
    same_work: bool,
    was_built: bool,
) -> Reuse:
    stage = job.stage
    named_by_setup = set(re.findall(r"[\w.+-]+", " ".join(job.tools.toolchain.setup + stage.setup)))
    resumes = same_work and not changes.deleted
    # A script's Makefile may not know which headers an object depends on.
    only_code = resumes and all(name.endswith(_COMPILED) for name in changes.names)
    objects = only_code and bool(stage.run)
    reuse = Reuse(
        setup=same_setup and named_by_setup.isdisjoint(map(posixpath.basename, changes.names)),
        cmake_folder=f"{job.build_folder}/" if stage.cmake else None,
        cmake=resumes and not _misleads_cmake(changes, sources),
        script_objects=objects,
        script_files=objects and was_built,  # a script that failed may have left half a file
        configuration=only_code and not changes.added,
        outputs=was_built and not (changes.names or stage.run),
    )
    _log.debug(
        "%s: same setup: %s; same scripts and variables: %s; last build finished: %s; so it may "
        "keep %s",
        job.id,
        same_setup or not named_by_setup,
        same_work,
        was_built,
        reuse,
    )
    return reuse


def _misleads_cmake(changes: Changes, sources: Iterable[str]) -> bool:
    # After an edit of CMake code, the old cache entries and the outputs of old targets would stay.
    if any(map(_CMAKE_CODE.search, changes.names)):
        return True
    # A new header can hide one of the same name further down the include path.
    new = {posixpath.basename(name) for name in changes.added if not name.endswith(_COMPILED)}
    older = (name for name in sources if name not in changes.added)
    return bool(new) and not new.isdisjoint(map(posixpath.basename, older))


def build_variables(variables: Mapping[str, str], configured: Container[str]) -> dict[str, str]:
    """Those whose change calls for a clean build. `configured` are those that the matrix sets."""
    return {
        name: value
        for name, value in sorted(variables.items())
        if name in configured or _BUILD_VARIABLE.fullmatch(name)
    }
