"""A copy of the running gen-ci: the files of its wheel, laid out as in its repository."""

import os
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from gen_ci.resources import PACKAGE, SHIPPED
from gen_ci.system.files import write_atomically

PACKAGE_FOLDER = "generator/gen_ci"

# Without these, the project's own rules could keep a file out of git, or change its line ends.
_GIT_SETTINGS = {
    ".gitignore": b"!*\n__pycache__/\n.DS_Store\n",
    ".gitattributes": b"* text=auto eol=lf linguist-vendored\n",
}


@cache
def parts() -> dict[str, Path]:
    """Each file or folder of a copy, and where the running gen-ci has it."""
    settings = tomllib.loads((SHIPPED / "pyproject.toml").read_text("utf-8"))
    shipped = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    return {PACKAGE_FOLDER: PACKAGE} | {name: SHIPPED / name for name in shipped}


def own_files() -> dict[str, str]:
    """The path of each file of the running gen-ci, by its name in a copy."""
    return dict(file for name, path in parts().items() for file in _files(name, str(path)))


def holds_gen_ci(folder: Path) -> bool:
    return (folder / PACKAGE_FOLDER / "__init__.py").is_file()


def differences(folder: Path) -> list[str]:
    """The files that `folder` lacks, has in another version, or has and should not."""
    if (folder / PACKAGE_FOLDER).resolve() == PACKAGE.resolve():
        return []
    ours = own_files()
    theirs = dict(file for name in parts() for file in _files(name, f"{folder}/{name}"))
    changed = {name for name in ours.keys() & theirs if _read(ours[name]) != _read(theirs[name])}
    return sorted(changed | (ours.keys() ^ theirs))


def write(folder: Path, attic: Path) -> None:
    """Make `folder` a copy. What that replaces may hold someone's edits, so it goes to `attic`."""
    ours = own_files()
    for name in differences(folder):
        if os.path.lexists(folder / name):
            write_atomically(attic / ".gitignore", b"*\n")
            write_atomically(attic / name, (folder / name).read_bytes())
            (folder / name).unlink()
        if name in ours:
            write_atomically(folder / name, _read(ours[name]))
    for name, content in _GIT_SETTINGS.items():
        if not (folder / name).exists():
            write_atomically(folder / name, content)


def _files(name: str, path: str) -> Iterator[tuple[str, str]]:
    """Paths are text here: pathlib would double the time of `--check`'s comparison."""
    try:
        entries = os.listdir(path)  # noqa: PTH208
    except NotADirectoryError:
        yield name, path
    except FileNotFoundError:
        pass
    else:
        for entry in entries:
            if entry not in ("__pycache__", "shipped") and not entry.startswith("."):
                yield from _files(f"{name}/{entry}", f"{path}/{entry}")


def _read(path: str) -> bytes:
    """With LF line ends, because git may check a file out with CRLF. All of them are text."""
    with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
        return stream.read().replace(b"\r\n", b"\n")
