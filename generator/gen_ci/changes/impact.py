"""Which jobs the changed files of a pull request can affect. In doubt, a job is affected."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from gen_ci.changes.families import Families
from gen_ci.changes.path_set import PathSet
from gen_ci.changes.source_tree import SourceTree, is_within
from gen_ci.pipeline.inputs import Inputs
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project


class _Impact(NamedTuple):
    """What has changed, of the files that a job may read."""

    is_certain: bool = False  # it affects a job of any family
    families: frozenset[str] = frozenset()  # it affects the jobs that use one of these


def _combined(*impacts: _Impact) -> _Impact:
    families = frozenset[str]().union(*(impact.families for impact in impacts))
    return _Impact(any(impact.is_certain for impact in impacts), families)


def affected_jobs(project: Project, changed: Sequence[str]) -> set[str]:
    change = _Change(project, changed)
    if change.touches_every_job():
        return set(project.needs)
    affected = set()
    handed_on: dict[str, _Impact] = {}  # from each job to the jobs that need it
    for job_id, needs in project.needs.items():
        job = project.jobs.get(job_id)
        inputs = job.inputs if job else (Inputs.of_raw_job(project.matrix.jobs[job_id]),)
        named = _Impact(any(map(change.touches, inputs)))
        handed_on[job_id] = _combined(named, *(handed_on[need] for need in needs))
        if not job:
            continue
        impact = _combined(handed_on[job_id], change.impact_on(job))
        is_affected = impact.is_certain or change.uses_any(job, impact.families)
        if is_affected:
            affected.add(job_id)
        # Whatever a job reads can reach later jobs through its artifacts. A job with no family
        # leaves it to each of them to say which families matter.
        if job.stage.artifacts:
            handed_on[job_id] = _Impact(is_affected) if job.family else impact
    return affected


class _Change:
    """Answers are kept, so that settings which many jobs share are matched once."""

    def __init__(self, project: Project, changed: Sequence[str]) -> None:
        self._project, self._tree = project, SourceTree(project.root)
        matrix = project.matrix
        names = {core.family for core in matrix.cores.values() if core.family}
        self._families = (
            Families(self._tree, matrix.layout.backend, names, changed) if matrix.layout else None
        )
        self._paths = PathSet(changed)
        self._files = [*changed, *filter(self._counts_unnamed, self._add_links())]
        self._touches_submodule = any(map(self._paths.overlaps, self._tree.submodules()))
        self.touches = cache(self._touches)
        self._unignored = cache(self._find_unignored)
        self._users = cache(self._find_users)

    def touches_every_job(self) -> bool:
        """Whether the pipeline's own definition changed, or a path that a template names."""
        matrix = self._project.matrix
        paths = self._project.matrix_file, matrix.workflow_file, matrix.tool, matrix.templates
        templates = (
            self._tree.read(path)
            for path in self._tree.files
            if matrix.templates and is_within(path, matrix.templates) and path.endswith(".j2")
        )
        return any(map(self._paths.overlaps, filter(None, paths))) or self.touches(
            Inputs(templates)
        )

    def impact_on(self, job: Job) -> _Impact:
        """The impact of the changed files that the job reads without naming them."""
        if job.stage.submodules in (True, "recursive") and self._touches_submodule:
            return _Impact(is_certain=True)
        return self._unignored(self._ignore_of(job))

    def uses_any(self, job: Job, changed_families: frozenset[str]) -> bool:
        if not (changed_families and job.family and self._families):
            return bool(changed_families)
        if changed_families & self._families.used_by(job.family):
            return True
        return any(
            changed_families & self._families.used_by(family) and self._reads_user(job, family)
            for family in self._families.outside_users
        )

    def _touches(self, inputs: Inputs) -> bool:
        return any(map(self._paths.overlaps, inputs.patterns))

    def _add_links(self) -> list[str]:
        """A link changes with its target. Adds those links to the changed paths."""
        added: list[str] = []
        unchanged = dict(self._tree.links)
        while found := [
            link
            for link, targets in unchanged.items()
            if "." in targets or any(map(self._paths.overlaps, targets))
        ]:
            for link in found:
                self._paths.add(link)
                del unchanged[link]
            added += found
        return added

    def _counts_unnamed(self, link: str) -> bool:
        """Whether a link to a changed path affects jobs that do not name the link.

        A link to a folder does so only in the backend. Elsewhere it is mostly a second name for
        a large part of the tree, and would make `ignore` useless there.
        """
        in_backend = self._families is not None and self._families.in_backend(link)
        return in_backend or not self._tree.is_folder(link)

    def _ignore_of(self, job: Job) -> tuple[str, ...]:
        own = job.stage.ignore
        return tuple(self._project.matrix.ignore if own is None else own)

    def _find_unignored(self, ignore: tuple[str, ...]) -> _Impact:
        families = set()
        for path in _not_ignored(self._files, ignore):
            if not (self._families and (owner := self._families.owner(path))):
                return _Impact(is_certain=True)
            families.add(owner)
        return _Impact(families=frozenset(families))

    def _reads_user(self, job: Job, family: str) -> bool:
        """Whether the job reads a file outside the backend that uses the family."""
        users, is_unignored = self._users(family, self._ignore_of(job))
        patterns = (pattern for inputs in job.inputs for pattern in inputs.patterns)
        return is_unignored or any(map(users.overlaps, patterns))

    def _find_users(self, family: str, ignore: tuple[str, ...]) -> tuple[PathSet, bool]:
        files = self._families.outside_users[family] if self._families else []
        return PathSet(files), any(_not_ignored(files, ignore))


def _not_ignored(paths: Iterable[str], ignore: Iterable[str]) -> Iterable[str]:
    ignored = GitIgnoreSpec.from_lines(ignore)
    return (path for path in paths if not ignored.match_file(path))
