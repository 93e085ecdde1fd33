"""Writing and hashing whole files."""

import hashlib
import io
import os
import threading
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, content: bytes, mode: int = 0o666) -> None:
    """A reader sees the old content or the new, never a part. `mode` is for a new file."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{threading.get_native_id()}.tmp")
    try:
        draft.touch(mode)
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # not the draft's name
    finally:
        with suppress(OSError):
            draft.unlink()


def sha256_of(file: Path | str) -> bytes:
    with io.FileIO(file) as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def unseen(path: str, flags: int) -> int:
    """An opener that keeps the access time, so that gen-ci's own look is not a job's read."""
    try:
        return os.open(path, flags | getattr(os, "O_NOATIME", 0))
    except PermissionError:  # only its owner may ask that, and only for its owner is it watched
        return os.open(path, flags)
