"""Carries ccache's folder, and those that a stage names, from one workflow run to the next.

The workflow restores and saves one folder, CACHE_FOLDER. A job takes what it finds there, and
puts back only what may be published. Whatever goes wrong here costs time, and never the job.
"""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gen_ci.errors import GenCiError
from gen_ci.matrix.cache import CACHE_FOLDER
from gen_ci.progress import Progress
from gen_ci.steps import ccache
from gen_ci.steps.workspace import Workspace
from gen_ci.system.tree import is_folder, remove

_log = logging.getLogger(__name__)


@contextmanager
def kept_folders(workspace: Workspace, progress: Progress) -> Iterator[None]:
    settings, cache = workspace.job.stage.cache, workspace.project.root / CACHE_FOLDER
    places = {}
    for index, text in enumerate(settings.folders if settings else ()):
        path = workspace.expand(text, workspace.job.place("cache", "folders", index))
        name = hashlib.sha256(text.encode()).hexdigest()[:16]
        places[name] = workspace.root / os.path.expanduser(path)  # noqa: PTH111
    # A folder that exists already belongs to the machine or the repository, so it is not saved.
    places = {name: place for name, place in places.items() if not os.path.lexists(place)}
    if workspace.uses_ccache and (objects := ccache.folder_in_workflow(workspace)):
        places["ccache"] = objects

    with _optional("restore", progress, list(places.values())):
        for name, place in places.items():
            remove(place)  # the runner cannot empty RUNNER_TEMP of what a container wrote
            if is_folder(cache / name):
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(cache / name, place)
                _log.debug("%s: restored %s from the cache", workspace.job.id, place)
    remove(cache)
    try:
        yield
    finally:
        remove(cache)  # whatever a script has put there
        if settings and (settings.public or not workspace.job.licensed):
            with _optional("keep", progress, [cache]):
                _put_back(workspace, places, cache)
        elif settings:
            _log.debug("%s: saves no cache, since it is licensed", workspace.job.id)
        if "ccache" in places:
            remove(places["ccache"])


def _put_back(workspace: Workspace, places: dict[str, Path], cache: Path) -> None:
    from gen_ci.guard.check import Guard

    draft = workspace.scratch / "cache"
    draft.mkdir(parents=True)
    for name, place in places.items():
        if name == "ccache" and place.is_dir():
            shutil.move(place, draft / name)
        elif place.is_dir():  # later steps may still use it
            shutil.copytree(place, draft / name, symlinks=True)
    Guard(workspace.secrets, workspace.installation).check_folder(draft)
    if any(draft.iterdir()):
        cache.parent.mkdir(exist_ok=True)
        shutil.move(draft, cache)
        _log.debug("%s: left %s for the workflow to save", workspace.job.id, cache)


@contextmanager
def _optional(verb: str, progress: Progress, half_made: list[Path]) -> Iterator[None]:
    try:
        yield
    except (OSError, GenCiError) as error:
        progress.note(f"Cannot {verb} the cache: {error}")
        for folder in half_made:
            remove(folder)
