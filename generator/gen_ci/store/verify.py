"""Unpacks an archive as a fetch would, only to see that it can be done."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from gen_ci.archives.download import Source, mismatch
from gen_ci.archives.unpack import UnpackError, unpack_source
from gen_ci.errors import SurroundingsError
from gen_ci.progress import Progress
from gen_ci.store.bucket import ObjectError
from gen_ci.system.environment import setting


def verified_digest(
    source: Source,
    expected: str | None,
    progress: Progress,
    check_folder: Callable[[Path], None] | None = None,
) -> str:
    """Its SHA-256. It raises ObjectError for whatever is wrong with the archive itself."""
    place = setting("RUNNER_TEMP")  # which goes with the job, even if gen-ci is killed
    with tempfile.TemporaryDirectory(prefix="gen-ci-", dir=place) as scratch:
        folder = Path(scratch).resolve()
        try:
            digest = unpack_source(source, "unpacking", progress, folder)
        except UnpackError as error:
            raise ObjectError(error) from None
        if expected not in (None, digest):
            raise ObjectError(mismatch(source.name, digest, str(expected)))
        try:
            if check_folder:
                check_folder(folder)
        except SurroundingsError as error:
            raise ObjectError(str(error).replace(str(folder), source.name)) from None
        return digest
