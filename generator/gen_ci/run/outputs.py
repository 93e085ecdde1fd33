"""What a job leaves in `gen-ci-out`: its reports, and its artifacts if it has passed."""

import shutil

from gen_ci.errors import FailureError
from gen_ci.guard.check import Guard
from gen_ci.pipeline.job import ARTIFACTS_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.results.files import write_reports
from gen_ci.results.model import JobResult
from gen_ci.steps.job_environment import guard_licences
from gen_ci.steps.workspace import Workspace
from gen_ci.system.tree import remove


def discard_reports(project: Project, job: Job) -> None:
    """So that those of an earlier run never pass for this one's. Its base's artifacts go too."""
    remove(project.root / job.reports_folder)
    for file in (project.root / ARTIFACTS_FOLDER).glob(f"{job.id}.*.tar"):
        remove(file)


def discard_artifacts(project: Project, job: Job) -> None:
    for file in (project.root / ARTIFACTS_FOLDER).glob(f"{job.id}.*"):
        remove(file)


def collect_reports(workspace: Workspace) -> None:
    """What scripts wrote to the reports folder, which in the workflow is uploaded with it."""
    own = workspace.root / workspace.job.reports_folder
    if own != workspace.reports and own.is_dir():
        shutil.copytree(own, workspace.reports, symlinks=True, dirs_exist_ok=True)
        remove(own)


def publish_reports(workspace: Workspace, result: JobResult) -> None:
    """The reports folder is uploaded however the job ends, so it goes through the guard.

    A report that holds something private is removed, and fails the job.
    """
    guard_licences(workspace)  # a script that failed may have written one
    guard = Guard(workspace.secrets, workspace.installation)
    if leaks := guard.clear_reports(workspace.reports):
        reason = "\n  ".join(filter(None, [result.reason, *leaks]))
        result.fail(workspace.for_people(reason), FailureError.exit_code)
    write_reports(result, workspace.reports, guard.redact)
