"""Runs a job again on a base commit, in the same folder, to get the figures to compare with.

The job's `setup` is not repeated, and the build resumes from the one that has just passed. Both
builds have the same paths, so that no path shows as a change. The head goes first, so its verdict
never rests on a file of the base.
"""

import glob
import logging
import os
import posixpath
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from gen_ci.changes.impact import affected_jobs
from gen_ci.compare.base_sources import write_base
from gen_ci.errors import FailureError, GenCiError
from gen_ci.folder.overlay import differences, overlay
from gen_ci.folder.source_copy import Changes
from gen_ci.results.model import JobResult
from gen_ci.run.machine import Machine
from gen_ci.run.observer import LogFile
from gen_ci.run.work import Work, existing_artifacts, existing_programs
from gen_ci.steps import artifacts
from gen_ci.steps.restore import restore
from gen_ci.steps.shell import CommandError, Shell
from gen_ci.steps.workspace import Workspace
from gen_ci.system.children import Children
from gen_ci.system.environment import in_actions
from gen_ci.system.text import Some
from gen_ci.system.tree import remove
from gen_ci.testing.choice import TestFilter

_log = logging.getLogger(__name__)

LOG = "base.log"
_BY_PRODUCTS = (".map", ".lst", ".bin", ".hex", ".srec", ".uf2")  # which lie beside a program


class Baseline:
    """Make one before the job's scripts run, since they may change its repository."""

    def __init__(
        self, workspace: Workspace, commit: str, received: list[str], machine: Machine
    ) -> None:
        self._head, self._commit, self._machine = workspace, commit, machine
        self._after_setup = workspace
        project, job = workspace.project, workspace.job
        self._other = workspace.scratch / "base"
        self._other.mkdir()
        same = project.matrix_file, project.matrix.workflow_file, project.matrix.tool
        in_base, only_in_head = write_base(
            workspace.root, commit, self._other, same, may_fetch=in_actions()
        )
        changed = sorted(in_base | only_in_head)
        self._is_affected = bool(changed) and job.id in affected_jobs(project, changed)
        theirs = _files(restore(project, job, self._other, LogFile(), commit))
        ours = _files(received)
        self._names = (in_base - ours) | theirs
        self._absent = (only_in_head | ours) - theirs - in_base

    def setup_ended(self) -> None:
        """The base starts from the environment that the head's build starts from."""
        self._head.folder.before_build()
        self._after_setup = replace(self._head, variables=dict(self._head.variables))

    def run(self, head: JobResult, children: Children) -> JobResult:
        """The base's result. Its artifacts are packed for the jobs that need this one."""
        job, root = self._head.job, self._head.root
        changes = differences(root, self._other, self._names, self._absent)
        tar = self._head.project.root / job.artifact_file
        if not (self._is_affected and changes.names):
            _log.debug("%s: the change does not reach it, so it is its own base", job.id)
            if head.artifacts:
                os.link(tar, artifacts.file_of(self._head.project, job, self._commit))
            return head

        _log.debug("%s: the base differs in %s", job.id, Some(changes.names))
        reports = self._head.scratch / "base-reports"
        workspace = replace(self._after_setup, children=children, reports=reports, is_base=True)
        outputs = [*existing_programs(workspace), *existing_artifacts(workspace)]
        with (
            self._base_log() as log,
            workspace.folder.lent_to_base(changes),
            self._outputs_kept(outputs),
            self._as_base(changes, outputs),
        ):
            try:
                result = self._work(workspace, head, log)
                if not workspace.folder.lacks_removed(outputs):
                    return self._pack(workspace, result)
            except CommandError as error:
                if not error.met_existing_file:
                    raise
            workspace.folder.forget_build(None, outputs)  # the head's files were in its way
            return self._pack(workspace, self._work(workspace, head, log))

    def _work(self, workspace: Workspace, head: JobResult, log: LogFile) -> JobResult:
        workspace = replace(workspace, variables=dict(workspace.variables))
        result = JobResult(job=workspace.job.id, verdict="passed")
        work = Work(workspace, result, self._machine, log)
        with Shell(workspace, log) as shell:
            work.build(shell)
            try:
                work.measure()
            except GenCiError as error:  # its tests may still give figures
                log.note(str(error))
            if workspace.job.stage.compare and (head.tests or not _stopped_short(head)):
                names = [glob.escape(test.name) for test in head.tests] if head.left_out else []
                with suppress(FailureError):  # the tests that pass still give figures
                    work.test(TestFilter(names), head)
                workspace.children.raise_if_stopped()
        return result

    def _pack(self, workspace: Workspace, result: JobResult) -> JobResult:
        project, job = workspace.project, workspace.job
        # A program that the change adds is no fault of the base.
        if names := [name for name in job.stage.artifacts if workspace.find(name)]:
            file = artifacts.file_of(project, job, self._commit)
            artifacts.pack(workspace, artifacts.collect(workspace, names), file)
        return result

    @contextmanager
    def _base_log(self) -> Iterator[LogFile]:
        """The log is all that the base adds to the job's reports, whatever its scripts write."""
        head = self._head
        reports, aside = head.root / head.job.reports_folder, head.scratch / "head-reports"
        if reports.exists():
            shutil.move(reports, aside)
            reports.mkdir()
        try:
            with LogFile(head.scratch / LOG) as log:
                yield log
        finally:
            remove(reports)
            if os.path.lexists(aside):
                shutil.move(aside, reports)
            head.reports.mkdir(parents=True, exist_ok=True)
            shutil.move(head.scratch / LOG, head.reports / LOG)

    @contextmanager
    def _as_base(self, changes: Changes, outputs: list[str]) -> Iterator[None]:
        workspace = self._head
        workspace.folder.forget_build(changes, outputs)
        try:
            with overlay(workspace.root, self._other, changes, workspace.scratch / "head"):
                yield
        finally:
            back = Changes(changes.edited, changes.deleted, changes.added)
            made = [*existing_programs(workspace), *existing_artifacts(workspace)]
            workspace.folder.forget_build(back, made)

    @contextmanager
    def _outputs_kept(self, outputs: list[str]) -> Iterator[None]:
        """Later steps, and the user, find the head's programs and not the base's."""
        root, kept = self._head.root, self._head.scratch / "outputs"
        stems = (posixpath.splitext(name)[0] for name in outputs)
        beside = [stem + suffix for stem in stems for suffix in _BY_PRODUCTS]
        names = self._head.folder.built_files(within=[*outputs, *beside])
        _copy(names, root, kept)
        try:
            yield
        finally:
            _copy(names, kept, root)


def _stopped_short(head: JobResult) -> bool:
    """Whether it left tests out, or never got to them because an image does not fit."""
    return bool(head.left_out) or any(image.faults for image in head.images)


def _files(names: list[str]) -> set[str]:
    return {name for name in names if not name.endswith("/")}


def _copy(names: list[str], source: Path, target: Path) -> None:
    for name in names:
        remove(target / name)
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source / name, target / name, follow_symlinks=False)
