"""Unpacks the tar of a job's artifacts over another job's files."""

from pathlib import Path

from gen_ci.archives.decompress import BadArchiveError
from gen_ci.archives.extract import extract
from gen_ci.archives.tar_format import members


def unpack(file: Path, top: Path) -> list[str]:
    """Return the names of its members, a folder's with a slash at its end.

    A tar that is damaged or leads outside raises ValueError, after the members before the fault.
    """
    try:
        with file.open("rb", 1 << 16) as stream:
            return extract(members(stream), top, protected=".git")
    except (BadArchiveError, OverflowError) as error:
        raise ValueError(error) from None
