"""Moves what a job built and did not hand on out of its folder, while later jobs run.

An artifact may hold an absolute path, such as that of a library or of a test's data. On GitHub,
where all jobs work at one path, that finds only sources and artifacts. Here it leads to the
folder of the job that built it, which must therefore hold no more.
"""

import os
from collections.abc import Collection
from pathlib import Path

from gen_ci.folder.sources import folders_above
from gen_ci.system.tree import is_folder, make_writable, remove

_PARKED = ".parked"  # in a job's home, beside its folder


def park(folder: Path, kept: Collection[str]) -> None:
    """`kept` names files and whole folders. Each repository stays too."""
    above, pending = folders_above(kept), [] if "." in kept else [""]
    for prefix in pending:
        for entry in list(os.scandir(f"{folder}/{prefix}")):
            name = prefix + entry.name
            if name in kept or entry.name == ".git":
                continue
            if name in above:
                pending += [f"{name}/"] if entry.is_dir(follow_symlinks=False) else []
            else:
                _move(folder / name, folder.parent / _PARKED / folder.name / name)


def unpark(project_home: Path) -> None:
    """Give every job of a project its files back."""
    for parked in project_home.glob(f"*/{_PARKED}"):
        _merge(parked, parked.parent)
        remove(parked)


def _merge(source: Path, target: Path) -> None:
    if is_folder(source) and is_folder(target):
        for entry in list(source.iterdir()):
            _merge(entry, target / entry.name)
    else:
        remove(target)  # what a later job has written there
        _move(source, target)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    for folder in filter(is_folder, (source, source.parent)):
        make_writable(folder)
    source.rename(target)
