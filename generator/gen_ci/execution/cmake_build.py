"""Configures and builds a CMake stage."""

import hashlib
import json
import os
import re
import shutil
from pathlib import Path

import cmake
import ninja

from gen_ci.execution.process import PROCESSORS
from gen_ci.execution.shell import Shell
from gen_ci.execution.workspace import Workspace
from gen_ci.matrix.stages import CMake
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.resources import RUNNER
from gen_ci.running.observer import Observer

SELECT_OPERATORS = RUNNER / "cmake/select_operators.cmake"
STAMP = ".gen-ci-configuration"

# CMake reads these on the first run in a folder, and never again.
_READ_ONCE = re.compile(
    r"PATH|CC|CXX|ASM|(C|CXX|ASM|LD)FLAGS|CMAKE_(?!BUILD_PARALLEL_LEVEL).*|.*_ROOT|ZEPHYR_.*"
)


def build(workspace: Workspace, settings: CMake, shell: Shell, observer: Observer) -> None:
    _put_tools_on_path(workspace)
    folder = workspace.root / workspace.build_folder
    generator = workspace.variables.get("CMAKE_GENERATOR") or "Ninja"
    source = workspace.expand(settings.source, *workspace.stage_keys, "cmake", "source")
    if not (workspace.root / source / "CMakeLists.txt").is_file():
        message = f"there is no CMakeLists.txt in {workspace.root / source}"
        raise workspace.refusal(message, *workspace.stage_keys, "cmake", "source")
    options = _options(workspace, settings)
    configure = ["cmake", "-S", str(workspace.root / source), "-B", str(folder), "-G", generator]
    configure += [f"-D{name}={_verbatim(value)}" for name, value in options.items()]

    stamp, digest = folder / STAMP, _digest(workspace, [*configure, *settings.targets], options)
    reused = stamp.exists() and stamp.read_text() == digest
    if not stamp.exists():
        configure.append("--fresh")  # an attempt that failed has left a cache
    elif not reused:
        observer.note(f"The configuration has changed, so {workspace.build_folder} starts empty")
        shutil.rmtree(folder)
    shell.run(configure, f"cmake -S {source} -B {workspace.build_folder}")
    stamp.write_text(digest)

    command = ["cmake", "--build", workspace.build_folder]
    if not workspace.variables.get("CMAKE_BUILD_PARALLEL_LEVEL"):
        command += ["--parallel", str(PROCESSORS)]
    if settings.targets:
        command += ["--target", *settings.targets]
    shell.run(command, " ".join(command))
    if reused and generator == "Ninja":  # or the program of a renamed target would be tested
        command = ["ninja", "--quiet", "-C", workspace.build_folder, "-t", "cleandead"]
        shell.run(command, "ninja -t cleandead")


def _put_tools_on_path(workspace: Workspace) -> None:
    """Through links, because ninja's own folder also holds gen-ci's Python."""
    folder = workspace.root / WORK_FOLDER / "tools"
    folder.mkdir(exist_ok=True)
    homes = {"cmake": cmake.CMAKE_BIN_DIR, "ctest": cmake.CMAKE_BIN_DIR, "ninja": ninja.BIN_DIR}
    for name, home in homes.items():
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(Path(home, name))
    workspace.variables["PATH"] = f"{folder}{os.pathsep}{workspace.variables['PATH']}"


def _options(workspace: Workspace, settings: CMake) -> dict[str, str]:
    keys = *workspace.stage_keys, "cmake"
    options: dict[str, str] = {}
    if settings.toolchain_file:
        file = workspace.root / workspace.expand(settings.toolchain_file, *keys, "toolchain_file")
        if not file.is_file():
            raise workspace.refusal(f"there is no file {file}", *keys, "toolchain_file")
        options["CMAKE_TOOLCHAIN_FILE"] = str(file)
    for given, place in (
        (settings.options, (*keys, "options")),
        (
            {o.name: o.text for o in workspace.job.tools.cmake},
            ("cores", str(workspace.job.key.core), "cmake"),
        ),
    ):
        for name, text in given.items():
            options.pop(_spelling(options, name), None)
            options[name] = workspace.expand(text, *place, name)
    if settings.models:
        options["GEN_CI_OPERATORS"] = ";".join(_operators(workspace, settings.models))
        name = _spelling(options, "CMAKE_PROJECT_INCLUDE")
        options[name] = ";".join(filter(None, [options.get(name), str(SELECT_OPERATORS)]))
    return options


def _spelling(options: dict[str, str], name: str) -> str:
    """`NAME` and `NAME:TYPE` are one variable."""
    return next((each for each in options if each.split(":")[0] == name.split(":")[0]), name)


def _operators(workspace: Workspace, models: list[str]) -> list[str]:
    from gen_ci.executorch.model import read_model

    files = (workspace.expand(each, *workspace.stage_keys, "cmake", "models") for each in models)
    return sorted({name for file in files for name in read_model(workspace.root / file).operators})


def _verbatim(value: str) -> str:
    """From a -D value, CMake strips trailing blanks and then one pair of single quotes."""
    return f"'{value}'" if value.endswith(("'", " ", "\t", "\r")) else value


def _digest(workspace: Workspace, command: list[str], options: dict[str, str]) -> str:
    """Of everything that CMake would keep in its cache after it had changed."""
    variables = {
        name: value
        for name, value in sorted(workspace.variables.items())
        if name in workspace.configured or _READ_ONCE.fullmatch(name)
    }
    digest = hashlib.sha256(json.dumps([cmake.__version__, command, variables]).encode())
    named = variables | options
    toolchain_file = workspace.root / named.get(_spelling(options, "CMAKE_TOOLCHAIN_FILE"), "")
    if toolchain_file.is_file():
        digest.update(toolchain_file.read_bytes())
    return digest.hexdigest()
