"""From the archives that a matrix names to verified folders in the cache."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from gen_ci.errors import SurroundingsError
from gen_ci.matrix.cores import Archive, Store
from gen_ci.progress import Progress
from gen_ci.system.environment import in_actions, required
from gen_ci.toolchain import cache

if TYPE_CHECKING:
    from gen_ci.archives.download import Source
    from gen_ci.store.bucket import Bucket


def is_cached(archive: Archive) -> bool:
    """False without a digest, since a key's content can differ between buckets and over time."""
    digest = archive.sha256
    return digest is not None and cache.archive_folder(digest, private=archive.is_private).is_dir()


class Installer:
    """Installs one core's archives. A warm cache imports nothing that downloads or unpacks.

    In `downloads`, if given, the files of public archives are kept and looked for.
    """

    def __init__(
        self,
        store: Store | None,
        archives: Sequence[Archive],
        progress: Progress,
        downloads: Path | None = None,
        *,
        alone: bool = False,
    ) -> None:
        self._store = store
        self._keys = [archive.key for archive in archives if archive.key]
        self._progress = progress
        self._downloads = downloads
        self._alone = alone
        self.leases: dict[Path, cache.Lease] = {}  # by the folder that was asked for
        self.digests: list[str] = []
        self.private: list[Path] = []
        self.public: list[Path] = []

    def install(self, archive: Archive) -> Path:
        source: Callable[[], Source] = partial(self._source, archive)
        if not (sha256 := archive.sha256):
            stored = self._bucket.open(str(archive.key))
            sha256, source = stored.trusted_digest(None), lambda: stored
        self.digests.append(sha256)
        kept = self._downloads / sha256 if self._downloads and not archive.is_private else None
        folder = cache.archive_folder(sha256, private=archive.is_private)
        return self.ensure(
            folder, partial(self._fill, source, sha256, kept), private=archive.is_private
        )

    def ensure(self, folder: Path, fill: cache.Fill, *, private: bool) -> Path:
        def fill_in_private(draft: Path) -> None:
            """Others may be able to read a cache that gen-ci did not create."""
            draft.chmod(0o700)
            fill(draft)

        if folder not in self.leases:
            filler = fill_in_private if private else fill
            self.leases[folder] = cache.ensure(folder, filler, self._progress, alone=self._alone)
        installed = self.leases[folder].folder
        (self.private if private else self.public).append(installed)
        return installed

    def _source(self, archive: Archive) -> "Source":
        if archive.key:
            return self._bucket.open(archive.key)
        from gen_ci.archives.web import WebFile

        token = archive.token and required(archive.token.secret, "the token for an archive's URL")
        return WebFile(str(archive.url), str(archive.sha256), token or "")

    @cached_property
    def _bucket(self) -> "Bucket":
        from gen_ci.store.bucket import Bucket

        assert self._store
        return Bucket(self._store, self._keys, as_role=in_actions())

    def _fill(
        self, source: Callable[[], "Source"], sha256: str, kept: Path | None, draft: Path
    ) -> None:
        from gen_ci.archives.download import mismatch
        from gen_ci.archives.local import kept_or_new
        from gen_ci.archives.unpack import unpack_source

        chosen = kept_or_new(kept, sha256, source) if kept else source()
        digest = unpack_source(chosen, "fetching", self._progress, draft)
        if digest != sha256:
            raise SurroundingsError(mismatch(chosen.name, digest, sha256))
