"""From the archives that a matrix names to verified folders in the cache."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from gen_ci.environment import in_actions
from gen_ci.errors import SurroundingsError
from gen_ci.matrix.cores import Archive, Store
from gen_ci.progress import Progress
from gen_ci.toolchain import cache

if TYPE_CHECKING:
    from gen_ci.store.bucket import Bucket
    from gen_ci.transfer.download import Source


def is_cached(archive: Archive) -> bool:
    """False without a digest, since a key's content can differ between buckets and over time."""
    return archive.sha256 is not None and cache.archive_folder(archive.sha256).is_dir()


class Installer:
    """Installs one core's archives. A warm cache imports nothing that downloads or unpacks."""

    def __init__(self, store: Store | None, archives: Sequence[Archive], progress: Progress):
        self._store = store
        self._keys = [archive.key for archive in archives if archive.key]
        self._progress = progress

    def install(self, archive: Archive) -> Path:
        if archive.sha256 and is_cached(archive):
            return cache.archive_folder(archive.sha256)
        if archive.key:
            stored = self._bucket.open(archive.key)
            return self._install(stored, stored.trusted_digest(archive.sha256))
        from gen_ci.transfer.web import WebFile

        assert archive.url
        assert archive.sha256
        return self._install(WebFile(archive.url), archive.sha256)

    @cached_property
    def _bucket(self) -> "Bucket":
        from gen_ci.store.bucket import Bucket

        assert self._store
        return Bucket(self._store, self._keys, as_role=in_actions())

    def _install(self, source: "Source", sha256: str) -> Path:
        def fill(draft: cache.Draft) -> None:
            from gen_ci.transfer.download import digest_of, mismatch
            from gen_ci.transfer.unpack import unpack

            into_draft = partial(unpack, source.name, folder=draft.folder, lock=draft.lock)
            if (digest := digest_of(source, "fetching", self._progress, into_draft)) != sha256:
                raise SurroundingsError(mismatch(source.name, digest, sha256))

        return cache.ensure(cache.archive_folder(sha256), fill, self._progress)
