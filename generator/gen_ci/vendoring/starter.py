"""A first matrix for a project that exists: its own build, and a comment at each decision."""

import json
import os
import re
import shutil
import textwrap
from pathlib import Path
from typing import NamedTuple

from gen_ci.errors import InputError
from gen_ci.matrix.edit import as_value
from gen_ci.matrix.model import WORKFLOWS
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.resources import BUILD_FILES
from gen_ci.system.cmake_presets import preset_names, read_preset
from gen_ci.system.git import git
from gen_ci.system.tree import is_folder
from gen_ci.vendoring.tool import is_ignored

SEARCH_DEPTH = 3  # of folders, in which to look for a build file

_MATRIX = """\
# {summary}
# Each "Decide" marks a choice that gen-ci cannot make for you.
name: {name}
{keys}
stages:
  build:
{stage}\
    # Decide: name the images or libraries that it builds. A pull request then shows what it does
    # to their size, and fails above the limit.
    # artifacts: {folder}NAME
    # compare: {{size: 1KiB}}

# Decide: to test on a simulator and check memory, add `cores` and `tests`, as gen-ci's
# docs/matrix.md shows.
"""
_SETUP = """\
# Decide: install what a fresh Ubuntu lacks for this build, such as a cross compiler.
# setup: sudo apt-get update && sudo apt-get install --yes gcc-arm-none-eabi
"""
_TESTS = "# Decide: run its tests too, if they run on the host.\n"
_NO_BUILD = "gen-ci found no CMakeLists.txt, meson.build, Cargo.toml or Makefile"


class BuildFile(NamedTuple):
    system: str  # a key of BUILD_FILES
    folder: str  # from the root


class _Stage(NamedTuple):
    text: str  # its keys, without indentation
    output: str  # the folder that it builds in, with a slash
    missing: list[str]  # what keeps it from running, here and now


class Starter(NamedTuple):
    text: str
    summary: str
    missing: list[str]


def builds(root: Path, system: str | None = None) -> list[BuildFile]:
    """Those nearest to the root, the likeliest first."""
    folders = [root]
    for _ in range(SEARCH_DEPTH):
        found = [
            BuildFile(name, folder.relative_to(root).as_posix())
            for name, files in BUILD_FILES.items()
            for folder in folders
            if system in (None, name) and any(_jobs_have(root, folder / file) for file in files)
        ]
        if found:
            return found
        folders = sorted(each for folder in folders for each in folder.iterdir() if is_own(each))
    if system:
        raise InputError(f"{root} has no {BUILD_FILES[system][0]}")
    return []


def starter(root: Path, found: list[BuildFile], keys: str) -> Starter:
    """`keys` are the lines that say where gen-ci and the root are, and which branches to build."""
    if found:
        build = found[0]
        stage = _STAGES[build.system](root, build.folder)
        summary = f"Builds {_describe(build)} as it is."
    else:
        fails = "run: echo 'this stage needs your build command' && false\n"
        text = f"{_SETUP}# Decide: the command that builds it.\n{fails}"
        stage = _Stage(text, "", [f"{_NO_BUILD}, so give `run` your project's commands"])
        summary = "Builds nothing yet."
    text, missing = stage.text, stage.missing
    if others := [_describe(each) for each in found[1:6]]:
        choice = f"Decide: it also has {', '.join(others)}. `gen-ci init SYSTEM` picks a system."
        text = _comment(choice) + text
    if (root / ".gitmodules").is_file():
        text = f"submodules: recursive # Decide: a list of only those that it needs\n{text}"
        if (root / ".git").exists() and re.search("(?m)^-", git(root, "submodule", "status")):
            missing.append("submodules are missing: `git submodule update --init --recursive`")
    name = "gen-ci" if (root / WORKFLOWS / "firmware.yml").exists() else "Firmware"
    parts = {"summary": summary, "name": name, "keys": keys, "folder": stage.output}
    return Starter(_MATRIX.format(stage=textwrap.indent(text, "    "), **parts), summary, missing)


def _cmake(root: Path, folder: str) -> _Stage:
    settings = [] if folder == "." else [f"source: {as_value(folder)}"]
    presets, missing = _presets(root, root / folder)
    if presets:
        settings.append(f"preset: {as_value(presets[0])}")
        choice = f"Decide: its other presets are {', '.join(presets[1:])}." if presets[1:] else ""
        missing += _lacking_for_preset(root / folder, presets[0])
    else:
        choice = "Decide: this builds for the host. `toolchain_file` and `options` change that."
        missing += _not_on_path("cc")
    ctest = 'ctest --test-dir "$GEN_CI_BUILD" --output-on-failure --no-tests=error'
    text = f"{_SETUP}{_comment(choice)}cmake: {{{', '.join(settings)}}}\n{_TESTS}# run: {ctest}\n"
    return _Stage(text, "cmake-out/", missing)


def _meson(_: Path, folder: str) -> _Stage:
    text = f"""\
{_directory(folder)}python: "3"
setup:
  - uv pip install meson ninja
  # Decide: install what else a fresh Ubuntu lacks for this build, such as a cross compiler.
run:
  # Decide: this builds for the host. `--cross-file` and `-D` change that.
  - meson setup meson-out
  - meson compile -C meson-out
  {_TESTS}  # - meson test -C meson-out --print-errorlogs
"""
    return _Stage(text, _below(folder, "meson-out/"), _not_on_path("cc"))


def _cargo(_: Path, folder: str) -> _Stage:
    text = f"""\
{_directory(folder)}# Decide: add its target, unless rust-toolchain.toml does, or it is the host.
# setup: rustup target add thumbv7em-none-eabihf
run:
  - cargo build --release
  {_TESTS}  # - cargo test
"""
    return _Stage(text, _below(folder, "target/release/"), _not_on_path("cargo"))


def _make(_: Path, folder: str) -> _Stage:
    text = f"""\
{_directory(folder)}{_SETUP}run:
  - make # Decide: its targets and variables
  {_TESTS}  # - make test
"""
    return _Stage(text, _below(folder, ""), _not_on_path("make"))


_STAGES = {"cmake": _cmake, "meson": _meson, "cargo": _cargo, "make": _make}


def _presets(root: Path, source: Path) -> tuple[list[str], list[str]]:
    """The configure presets that every checkout has, and what is wrong with their file."""
    if not _jobs_have(root, source / "CMakePresets.json"):
        return [], []
    try:
        names = preset_names(source, os.environ)
    except InputError as error:
        return [], [str(error)]
    if (personal := source / "CMakeUserPresets.json").is_file():
        own = json.loads(personal.read_bytes()).get("configurePresets", [])
        names = [name for name in names if all(preset["name"] != name for preset in own)]
    return sorted(names, key=lambda name: name != "default"), []


def _lacking_for_preset(source: Path, preset: str) -> list[str]:
    """Its toolchain file and compilers."""
    try:
        options = read_preset(source, preset, os.environ).options
    except InputError as error:
        return [str(error)]
    return [
        f"the preset {preset} needs {path}, which this machine lacks"
        for name, path in options.items()
        if path and re.fullmatch(r"CMAKE_(TOOLCHAIN_FILE|\w+_COMPILER)", name)
        if not ((source / path).is_file() or (name.endswith("_COMPILER") and shutil.which(path)))
    ]


def _jobs_have(root: Path, file: Path) -> bool:
    """They lack a file that git ignores, such as the Makefile that `configure` has written."""
    return file.is_file() and not is_ignored(root, str(file))


def is_own(path: Path) -> bool:
    """Whether it is a folder of the project, and not of a dependency, a tool or a build."""
    is_plain = path.name.isprintable() and is_folder(path)
    if path.name.startswith((".", WORK_FOLDER)) or not is_plain:
        return False
    marks = ".git", "pyvenv.cfg", "CMakeCache.txt", "generator/gen_ci"
    return not any((path / mark).exists() for mark in marks)


def _describe(build: BuildFile) -> str:
    return f"the {build.system} project" + (f" in {build.folder}" * (build.folder != "."))


def _directory(folder: str) -> str:
    return "" if folder == "." else f"directory: {as_value(folder)}\n"


def _below(folder: str, path: str) -> str:
    return path if folder == "." else f"{folder}/{path}"


def _comment(text: str) -> str:
    return "".join(f"# {line}\n" for line in textwrap.wrap(text, 94, break_on_hyphens=False))


def _not_on_path(program: str) -> list[str]:
    return [] if shutil.which(program) else [f"`{program}` is not on this machine's PATH"]
