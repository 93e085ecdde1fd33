"""What each `kind` of toolchain adds to the steps that all of them share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from gen_ci.pipeline.tools import Tools
from gen_ci.progress import Progress
from gen_ci.toolchain.archives import Installer
from gen_ci.toolchain.xtensa import Xtensa


class Kind(Protocol):
    """`folder` is always the toolchain's own, unpacked or `installed`."""

    def home(self, folder: Path, /) -> Path:
        """Where the toolchain really lies, since `folder` may hold only a link to it."""

    def program_folders(self, folder: Path, /) -> list[Path]:
        """Those that go on PATH after the ones that the matrix names."""

    def variables(
        self, folder: Path, tools: Tools, installer: Installer, so_far: Mapping[str, str], /
    ) -> dict[str, str]:
        """Install what the core adds, and return the variables that the programs read."""

    def check(
        self, folder: Path, own: Mapping[str, str], whole: Mapping[str, str], progress: Progress, /
    ) -> None:
        """Raise if it cannot work. `own` is the part of the `whole` environment that it sets."""

    def check_archive(self, tools: Tools, key: str, unpacked: Path, /) -> None:
        """Raise what a fetch would, if the store's object `key` held these files."""


class _Plain:
    """The matrix's `path` and `env` say all that there is to say."""

    def home(self, folder: Path) -> Path:
        return folder

    def program_folders(self, _: Path) -> list[Path]:
        return []

    def variables(self, *_: object) -> dict[str, str]:
        return {}

    def check(self, *_: object) -> None:
        pass

    def check_archive(self, *_: object) -> None:
        pass


KINDS: Mapping[str, Kind] = {"generic": _Plain(), "xtensa": Xtensa()}
