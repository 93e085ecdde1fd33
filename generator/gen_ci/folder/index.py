"""Git's index of a job's folder, made without git reading the files.

git takes a file for unchanged if its date, size and inode are those in the index. It has no
command that records them without hashing the file, which would be most of the cost of a clean
folder. So `record_statuses` writes the index itself, in version 2 of gitformat-index(5).
"""

import hashlib
import os
import struct
from collections.abc import Mapping
from pathlib import Path

from gen_ci.folder.sources import staged

_HEADER = struct.Struct(">4sII")  # the signature, the version, and the number of entries
_STATUS = struct.Struct(">10I")
_LOW_32_BITS = 0xFFFF_FFFF  # all that git keeps of each number
_LONGEST_NAME = 0xFFF  # that an entry's flags can tell
_SECOND = 1_000_000_000
_HASHES = {40: "sha1", 64: "sha256"}  # by the digits of an object's id


def record_statuses(folder: Path, prefix: str, statuses: Mapping[str, os.stat_result]) -> None:
    """Tell the repository at `prefix` that files with these statuses hold what it has staged."""
    if not (entries := staged(folder / prefix)):
        return
    parts = [_HEADER.pack(b"DIRC", 2, len(entries))]
    for name, mode_and_id in entries.items():
        mode, object_id = mode_and_id.split()
        path = os.fsencode(name)
        entry = _packed(statuses.get(prefix + name), int(mode, 8)) + bytes.fromhex(object_id)
        entry += min(len(path), _LONGEST_NAME).to_bytes(2) + path
        parts.append(entry + bytes(8 - len(entry) % 8))
    content = b"".join(parts)
    checksum = hashlib.new(_HASHES[len(object_id)], content, usedforsecurity=False).digest()
    (folder / prefix / ".git/index").write_bytes(content + checksum)


def _packed(status: os.stat_result | None, mode: int) -> bytes:
    if not status:  # of a submodule
        return _STATUS.pack(0, 0, 0, 0, 0, 0, mode, 0, 0, 0)
    return _STATUS.pack(
        *divmod(status.st_ctime_ns, _SECOND),
        *divmod(status.st_mtime_ns, _SECOND),
        status.st_dev & _LOW_32_BITS,
        status.st_ino & _LOW_32_BITS,
        mode,
        status.st_uid,
        status.st_gid,
        status.st_size & _LOW_32_BITS,
    )
