"""Holds the gaps in a job's tests against the excuses under its stage's `reach`."""

from collections.abc import Collection, Iterator, Mapping

from gen_ci.matrix.reader import Problem
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.system.text import first_few
from gen_ci.testing.globs import matches


def faults(
    project: Project, job: Job, key: str, gaps: Mapping[str, str], covered: Collection[str] = ()
) -> Iterator[str]:
    """`gaps` describes each by its name. A glob that matched a name in `covered` would hide its
    loss, and so is a fault too."""
    family = job.family or ""
    reach = job.stage.reach.get(family)
    excuses: dict[str, list[str]] = getattr(reach, key) if reach else {}
    left = dict(gaps)
    for reason, globs in excuses.items():
        for index, glob in enumerate(globs):
            excused = _matching(glob, gaps)
            left = {name: text for name, text in left.items() if name not in excused}
            if sound := _matching(glob, covered):
                advice = "narrow" if excused else "remove"
                message = f"{first_few(sound)} needs no excuse, so {advice} {glob!r}"
            elif not excused:
                message = f"nothing that {glob!r} names is {key}, so remove it"
            else:
                continue
            place = job.place("reach", family, key, reason, index)
            yield from map(str, project.document.error(Problem(place, message)).findings)
    yield from left.values()
    if left:
        where = f"stages.{job.key.stage}.reach.{family}.{key}"
        yield f"if that is meant, excuse it in {where}, as `REASON: [{min(left)!r}]`"


def _matching(glob: str, names: Collection[str]) -> list[str]:
    """A test of `each` is called KEY/FILE, and answers to FILE too."""
    return sorted(
        name for name in names if matches(name, glob) or matches(name.split("/", 1)[-1], glob)
    )
