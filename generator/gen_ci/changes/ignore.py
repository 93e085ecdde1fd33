"""What the matrix says that a job does not read, and what to add when that is untrue."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from gen_ci.pipeline.job import IgnoreList, Job
from gen_ci.pipeline.project import Project

# Left to choose, pathspec takes hyperscan, which needs 40 ms to compile each core's list.
_spec = cache(partial(GitIgnoreSpec.from_lines, backend="simple"))


def ignore_lists(project: Project, job: Job) -> list[IgnoreList]:
    """A later list overrides an earlier one.

    A job with no core always runs, unless it has a list of its own. The matrix's list then says
    what its artifacts do not depend on.
    """
    lists = []
    if job.stage.ignore is not None:
        lists.append(IgnoreList(job.place("ignore"), tuple(job.stage.ignore)))
    elif job.key.core or not job.ignore:
        lists.append(IgnoreList(("ignore",), tuple(project.matrix.ignore)))
    if job.key.core and job.family and (layout := project.matrix.layout):
        families = {core.family for core in project.matrix.cores.values() if core.family}
        families -= {job.family, *project.hooks.shared_families()}
        folders = (posixpath.normpath(f"{layout.backend}/{name}") for name in sorted(families))
        patterns = tuple(f"/{_escaped(folder)}/" for folder in folders)
        lists.append(IgnoreList(("cores", job.key.core, "ignore"), patterns))
    return [*lists, *job.ignore]


def patterns_of(lists: Iterable[IgnoreList]) -> tuple[str, ...]:
    return tuple(pattern for each in lists for pattern in each.patterns)


def ignored(patterns: tuple[str, ...], paths: Iterable[str]) -> set[str]:
    return set(filter(_spec(patterns).match_file, paths))


def remedy(lists: Sequence[IgnoreList], files: Collection[str]) -> list[str]:
    """Lines that say which patterns to add, and where, so that none of `files` is ignored."""
    groups: dict[tuple[int, str], list[str]] = defaultdict(list)
    for file in sorted(files):
        last = max(n for n, each in enumerate(lists) if ignored(each.patterns, [file]))
        groups[last, _ignored_folder(patterns_of(lists), file)].append(file)
    additions: dict[str, list[str]] = defaultdict(list)
    for (last, _), group in groups.items():
        before, after = patterns_of(lists[: last + 1]), patterns_of(lists[last + 1 :])
        covering = (form for form in _forms(group) if not ignored((*before, *form, *after), group))
        additions[".".join(map(str, lists[last].place))] += next(covering)
    return [
        line
        for place, patterns in additions.items()
        for line in (
            f"add to the end of `{place}`:",
            *(f"  - {json.dumps(pattern, ensure_ascii=False)}" for pattern in patterns),
        )
    ]


def _ignored_folder(patterns: tuple[str, ...], file: str) -> str:
    """The highest folder above it that is ignored as a whole, or else its own."""
    folders = [f"{folder}/" for folder in PurePosixPath(file).parents[:-1]]
    return min(ignored(patterns, folders), key=len, default=posixpath.dirname(file))


def _forms(files: list[str]) -> Iterable[list[str]]:
    """Ways to except these files, the shortest first. The last one always works."""
    if files[1:] and (folder := _escaped(posixpath.commonpath(files))):
        yield [f"!/{folder}/"]
        yield [f"!/{folder}/**"]  # this also overrides a pattern for files, such as *.md
    yield [f"!/{_escaped(file)}" for file in files]


def _escaped(path: str) -> str:
    return re.sub(r"[\\*?[]| $", r"\\\g<0>", path)
