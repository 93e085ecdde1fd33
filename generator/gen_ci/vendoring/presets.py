"""Starts a matrix: from the project that is there, or from one of the examples."""

import os
import re
from pathlib import Path

from gen_ci.errors import InputError
from gen_ci.matrix.edit import as_value
from gen_ci.matrix.schema import schema_text
from gen_ci.resources import PRESETS
from gen_ci.system.files import write_atomically
from gen_ci.system.git import commit_of, git
from gen_ci.vendoring import copy
from gen_ci.vendoring.starter import builds, is_own, starter
from gen_ci.vendoring.tool import Say, provide

SCHEMA_FILE = ".gen-ci.schema.json"
FIRST_PRESET = "cmake-qemu"  # for a repository with no project yet

_SOURCE_OR_BUILD_FILE = re.compile(
    r".*\.(c|cc|cpp|cxx|h|hpp|s|asm|ino|rs|zig|go|py|ld|cmake|mk|uvprojx|ewp|ioc)"
    r"|CMakeLists\.txt|(GNU)?Makefile|meson\.build|platformio\.ini|west\.yml|project\.yml",
    re.IGNORECASE,
)


def start(path: Path, choice: str | None, say: Say) -> str:
    """`choice` is a preset or a build system. Return what the user has to do next, if anything."""
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; name another file with -f")
    folder = path.parent.resolve()
    root = next((top for top in (folder, *folder.parents) if (top / ".git").exists()), folder)
    root.mkdir(parents=True, exist_ok=True)
    found = [] if choice in PRESETS else builds(root, choice)
    has_project = bool(found) or _has_project(root)
    keys = f"tool: {as_value(provide(root, None, say))}\n"
    if root != folder:
        keys += f"root: {Path(os.path.relpath(root, folder)).as_posix()}\n"

    if has_project and choice not in PRESETS:
        first = starter(root, found, keys + _triggers(root))
        _write(path, first.text, say)
        say(first.summary)
        for fault in first.missing:
            say(f"it cannot run yet: {fault}")
        return "read each comment that says Decide"

    preset = choice or FIRST_PRESET
    text = preset_text(PRESETS[preset])
    if "\ntriggers:" not in text:
        keys += _triggers(root)
    _write(path, re.sub(r"(?m)^tool:.*\n", lambda _: keys, text), say)
    program = _program(preset)
    if not program:
        return ""  # the preset is for a checkout of ExecuTorch
    if has_project or any(os.path.lexists(root / name) for name in program):
        return "give its stages your project's commands and paths"
    for name, content in program.items():
        write_atomically(root / name, content)
    say(f"wrote a small program and its tests: {', '.join(program)}")
    return ""


def preset_text(file: Path) -> str:
    """Without the keys that only place it in gen-ci's own repository."""
    return re.sub(r"(?m)^(output|root):.*\n", "", file.read_text("utf-8"))


def _triggers(root: Path) -> str:
    """The line that names the repository's main branch, unless that is `main`."""
    if not (root / ".git").exists():
        return ""
    if known := _branch_at(root, "refs/remotes/origin/HEAD"):
        branches, comment = [known.removeprefix("origin/")], ""
    else:
        # The current branch may be one for a pull request. And before its first push, a new
        # repository's branch is often renamed to `main`.
        usual = [name for name in ("main", "master") if commit_of(root, name)]
        usual = usual if commit_of(root, "HEAD") else ["main"]
        branches = list(dict.fromkeys(filter(None, (*usual, _branch_at(root, "HEAD")))))
        comment = " # Decide: the branches whose pushes it builds"
    if branches in ([], ["main"]):
        return ""
    return f"triggers: {{branches: [{', '.join(map(as_value, branches))}]}}{comment}\n"


def _branch_at(root: Path, reference: str) -> str:
    return git(root, "symbolic-ref", "--quiet", "--short", reference, may_find_nothing=True).strip()


def _write(path: Path, text: str, say: Say) -> None:
    write_atomically(path, f"# yaml-language-server: $schema={SCHEMA_FILE}\n{text}".encode())
    say(f"wrote {path}")
    write_schema(path.with_name(SCHEMA_FILE), say)


def write_schema(file: Path, say: Say) -> None:
    if file.is_symlink():
        say(f"left {file}, which is a link; `gen-ci schema` prints what it should hold")
    else:
        write_atomically(file, schema_text().encode())
        say(f"wrote {file}, for your editor")


def _program(preset: str) -> copy.Files:
    """What the wheel holds of the example, apart from its matrix."""
    prefix = f"examples/{preset}/"
    return {
        name.removeprefix(prefix): content
        for name, content in sorted(copy.own_files().items())
        if name.startswith(prefix) and name != f"{prefix}matrix.yaml"
    }


def _has_project(folder: Path) -> bool:
    """Whether it has sources, other than those of a dependency, a tool or a build."""
    return any(
        _SOURCE_OR_BUILD_FILE.fullmatch(entry.name) or (is_own(entry) and _has_project(entry))
        for entry in folder.iterdir()
        if not entry.name.startswith(".")
    )
