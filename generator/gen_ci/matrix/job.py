"""One stage on one core, with everything that follows from that."""

from typing import NamedTuple

from gen_ci.matrix.cores import Core, Toolchain
from gen_ci.matrix.stages import Stage, Test
from gen_ci.matrix.values import Container

# The workflow's upload and download steps and `gen-ci run` meet in these folders of the root.
WORK_FOLDER = "gen-ci-out"
ARTIFACTS_FOLDER = f"{WORK_FOLDER}/artifacts"
REPORTS_FOLDER = f"{WORK_FOLDER}/reports"


class Job(NamedTuple):
    id: str
    needs: tuple[str, ...]
    stage_name: str
    stage: Stage
    core_name: str | None
    core: Core  # a job without a core has an empty one
    toolchain: Toolchain  # likewise

    @property
    def artifact_file(self) -> str:
        """A tar file, because Actions artifacts lose modes and links."""
        return f"{ARTIFACTS_FOLDER}/{self.id}.tar"

    @property
    def reports_folder(self) -> str:
        return f"{REPORTS_FOLDER}/{self.id}"

    @property
    def tests(self) -> dict[str, Test]:
        return {
            name: test
            for name, test in self.stage.tests.items()
            if test.cores is None or self.core_name in test.cores
        }

    @property
    def container(self) -> Container | None:
        return self.stage.container or self.toolchain.container

    @property
    def uses_store(self) -> bool:
        return any(archive.key for archive in self.core.all_archives(self.toolchain))

    @property
    def license_secret(self) -> str | None:
        return self.toolchain.license.secret if self.toolchain.license else None

    @property
    def secrets(self) -> list[str]:
        """The secrets that `gen-ci run` needs."""
        names = self.license_secret, *self.toolchain.secrets, *self.stage.secrets
        return [name for name in dict.fromkeys(names) if name]

    @property
    def licensed(self) -> bool:
        """Whether it touches anything that code from a stranger must not."""
        private_image = self.container and self.container.password_secret
        return bool(self.uses_store or self.secrets or self.toolchain.license or private_image)
