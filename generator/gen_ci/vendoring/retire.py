"""Removes the wheel or the copy that `tool` named before an upgrade, but nothing of the user's."""

import hashlib
import os
import re
from pathlib import Path

from gen_ci.matrix.model import WORKFLOWS
from gen_ci.pipeline.project import Project
from gen_ci.system.text import first_few
from gen_ci.vendoring import copy, wheel
from gen_ci.vendoring.tool import Say, lies_elsewhere

# A copy has no list of its files, so this one has the `fingerprint` of each file of a release.
_RELEASED = Path(__file__).with_name("released") / "fingerprints.txt"


def retire(project: Project, name: str, say: Say) -> None:
    root, path = project.root, project.root / name
    if not path.exists():
        return
    if lies_elsewhere(root, path):
        say(f"left {name}, which lies behind a link or is a repository of its own")
    elif users := _still_naming(project, name):
        say(f"left {name}, which is still named in {first_few(users, 8)}")
    else:
        if path.is_dir():
            _remove_released_files(path)
        elif wheel.is_as_written(path):
            path.unlink()
        say(_what_is_left(root, name) if path.exists() else f"removed {name}")


def _what_is_left(root: Path, name: str) -> str:
    files = (each for each in (root / name).rglob("*") if each.is_symlink() or not each.is_dir())
    kept = [str(file.relative_to(root)) for file in files] or [name]
    return f"left what gen-ci did not write, or somebody changed: {first_few(kept, 8)}"


def fingerprint(name: str, content: bytes) -> str:
    """`name` is the file's path in gen-ci's repository. `content` has LF line ends."""
    return hashlib.sha256(os.fsencode(name) + b"\0" + content).hexdigest()[:16]


def _still_naming(project: Project, name: str) -> list[str]:
    """Another matrix may share it, and this one may use a file of it, such as a board's."""
    mention = re.compile(rf"\./{re.escape(name)}(?![\w.-])|(?<![\w.-]){re.escape(name)}/")
    folders = {project.root / WORKFLOWS, (project.root / project.matrix.workflow_file).parent}
    workflows = {file for folder in folders for file in folder.glob("*.y*ml") if file.is_file()}
    return sorted(
        str(file.relative_to(project.root))
        for file in {project.root / project.matrix_file, *workflows}
        if mention.search(file.read_text(errors="replace"))
    )


def _remove_released_files(top: Path) -> None:
    known = set(_RELEASED.read_text().split())
    known |= {fingerprint(name, content) for name, content in copy.own_files().items()}
    emptied: set[Path] = set()
    for file in list(top.rglob("*")):  # which enters no link
        is_plain = file.is_file() and not file.is_symlink()
        name = file.relative_to(top).as_posix()
        if is_plain and fingerprint(name, copy.read(str(file))) in known:
            file.unlink()
            emptied.update(top / folder for folder in Path(name).parents)
    for folder in sorted(emptied, reverse=True):
        if not any(folder.iterdir()):
            folder.rmdir()
