"""Starts a matrix from one of the examples, with its program where there is no project yet."""

import os
import re
from pathlib import Path

from gen_ci.errors import InputError
from gen_ci.matrix.edit import as_value
from gen_ci.matrix.schema import schema_text
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.resources import PRESETS
from gen_ci.system.files import write_atomically
from gen_ci.vendoring import copy
from gen_ci.vendoring.tool import Say, provide

SCHEMA_FILE = ".gen-ci.schema.json"

_SOURCE_OR_BUILD_FILE = re.compile(
    r".*\.(c|cc|cpp|cxx|h|hpp|s|asm|ino|rs|zig|go|py|ld|cmake|mk|uvprojx|ewp|ioc)"
    r"|CMakeLists\.txt|(GNU)?Makefile|meson\.build|platformio\.ini|west\.yml|project\.yml",
    re.IGNORECASE,
)


def start(path: Path, preset: str, say: Say) -> bool:
    """Return whether the matrix must be adapted, because its program was not written."""
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; name another file with -f")
    folder = path.parent.resolve()
    root = next((top for top in (folder, *folder.parents) if (top / ".git").exists()), folder)
    keys = f"tool: {as_value(provide(root, None, say))}\n"
    if root != folder:
        keys += f"root: {Path(os.path.relpath(root, folder)).as_posix()}\n"

    text = re.sub(r"(?m)^output:.*\n", "", PRESETS[preset].read_text("utf-8"))
    text = re.sub(r"(?m)^tool:.*\n", lambda _: keys, text)
    write_atomically(path, f"# yaml-language-server: $schema={SCHEMA_FILE}\n{text}".encode())
    write_atomically(folder / SCHEMA_FILE, schema_text().encode())
    say(f"wrote {path}, and {SCHEMA_FILE} for your editor")

    program = _program(preset)
    if not program:
        return False  # the preset is for a checkout of ExecuTorch
    if _has_project(root) or any(os.path.lexists(root / name) for name in program):
        return True
    for name, original in program.items():
        write_atomically(root / name, original.read_bytes())
    say(f"wrote a small program and its tests: {', '.join(program)}")
    return False


def renew_schema(matrix_file: Path) -> None:
    if (schema := matrix_file.with_name(SCHEMA_FILE)).exists():
        write_atomically(schema, schema_text().encode())


def _program(preset: str) -> dict[str, Path]:
    """What the wheel holds of the example, apart from its matrix."""
    prefix = f"examples/{preset}/"
    return {
        name.removeprefix(prefix): Path(path)
        for name, path in sorted(copy.own_files().items())
        if name.startswith(prefix) and Path(path) != PRESETS[preset]
    }


def _has_project(folder: Path) -> bool:
    """Whether it has sources, other than those of gen-ci or of a virtual environment."""
    for entry in folder.iterdir():
        if entry.name.startswith(".") or entry.name == WORK_FOLDER:
            continue
        if _SOURCE_OR_BUILD_FILE.fullmatch(entry.name):
            return True
        is_own_folder = entry.is_dir() and not entry.is_symlink()
        is_tooling = is_own_folder and (copy.holds_gen_ci(entry) or (entry / "pyvenv.cfg").exists())
        if is_own_folder and not is_tooling and _has_project(entry):
            return True
    return False
