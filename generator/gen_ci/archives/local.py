"""An archive's file on this machine."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from gen_ci.archives.chunks import chunks_of
from gen_ci.archives.download import Source
from gen_ci.system.files import sha256_of


class LocalFile:
    def __init__(self, file: Path) -> None:
        self._file = file
        self.name = str(file)
        self.size = file.stat().st_size

    def chunks(self) -> Iterator[bytes]:
        with self._file.open("rb") as stream:
            yield from chunks_of(stream)


def kept_or_new(file: Path, sha256: str, new: Callable[[], Source]) -> Source:
    """`file` if it has that digest. Otherwise the new source, which leaves its bytes there."""
    with suppress(OSError):
        if sha256_of(file).hex() == sha256:
            return LocalFile(file)
    with suppress(OSError):
        file.unlink()
    return _Keeping(new(), file)


class _Keeping:
    """A source whose bytes are also kept as `file`, if there is room."""

    def __init__(self, source: Source, file: Path) -> None:
        self._source, self._file = source, file
        self.name = source.name

    @property
    def size(self) -> int | None:
        return self._source.size

    def chunks(self) -> Iterator[bytes]:
        chunks = self._source.chunks()
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._file.parent) as draft:
                for chunk in chunks:
                    yield chunk
                    draft.write(chunk)
                draft.flush()
                os.link(draft.name, self._file)
        yield from chunks
