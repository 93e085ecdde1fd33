"""What `gen-ci run` leaves for the steps that follow it in a job."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from gen_ci.cli.job_files import append_path, append_variables
from gen_ci.matrix.cache import LATER_STEPS_FOLDER
from gen_ci.system.environment import runner_temp, setting


def leave_for_own_steps(variables: Mapping[str, str], path: Sequence[str]) -> None:
    """The workflow applies these files around the stage's `after` steps, and no others.

    In GITHUB_ENV, a toolchain's LD_LIBRARY_PATH would reach the node and tar of every action.
    """
    if folder := _folder():
        append_variables(folder / "env", variables)
        append_path(folder / "path", path)
        append_variables(folder / "undo", {name: os.environ.get(name, "") for name in variables})


@contextmanager
def hiding_a_new_zstd() -> Iterator[None]:
    """actions/cache finds only entries that were saved with the compressor that it has now.

    If `setup` brings zstd, the entry must still be saved without it, as it will be looked for.
    """
    had_zstd = shutil.which("zstd")
    yield
    if not had_zstd and shutil.which("zstd") and setting("GITHUB_PATH") and (folder := _folder()):
        (folder / "zstd").write_text("#!/bin/sh\nexit 127\n")
        (folder / "zstd").chmod(0o755)
        append_path(Path(os.environ["GITHUB_PATH"]), [str(folder)])


def _folder() -> Path | None:
    if not (temporary := runner_temp()):
        return None
    folder = Path(temporary, LATER_STEPS_FOLDER)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder
