"""One job from start to end. Each part is imported only by a job that has it."""

import shutil

from gen_ci.execution import artifacts
from gen_ci.execution.makers import Makers
from gen_ci.execution.restore import restore
from gen_ci.execution.shell import Shell
from gen_ci.execution.workspace import guard_licences, prepare, require_secrets, secret_values
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.running.observer import Observer


def run_job(project: Project, job: Job, observer: Observer, *, setup: bool) -> None:
    stage, toolchain = job.stage, job.tools.toolchain
    discard_results(project, job)
    require_secrets([*(toolchain.secrets if setup else ()), *stage.secrets])
    restore(project, job, observer)
    workspace = prepare(project, job, observer)
    makers = Makers(project.root, job)

    with Shell(workspace, observer) as shell:
        if setup:
            shell.scripts(toolchain.setup, secret_values(toolchain.secrets))
            shell.scripts(stage.setup)
            guard_licences(workspace)  # an activation may have written one
        if stage.cmake:
            from gen_ci.execution.cmake_build import build

            build(workspace, stage.cmake, shell, observer)
        shell.scripts(stage.run)
        if job.memory and (stage.cmake or stage.run):
            from gen_ci.running import budget

            budget.check(workspace, observer)
        if job.tests:
            from gen_ci.testing.suite import run_tests

            run_tests(workspace, observer)

    if stage.artifacts:
        entries = artifacts.collect(workspace, stage.artifacts)
        makers.claim(entries)
        artifacts.pack(workspace, entries)
        observer.note(f"Packed {job.artifact_file}")


def discard_results(project: Project, job: Job) -> None:
    """So that those of an earlier run never pass for this one's."""
    (project.root / job.artifact_file).unlink(missing_ok=True)
    if (reports := project.root / job.reports_folder).exists():
        shutil.rmtree(reports)
