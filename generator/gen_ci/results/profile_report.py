"""The reports of profiles: one job's, and the changed lines that no job ran."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gen_ci.results.model import JobResult
from gen_ci.results.profile import COVERAGE_FILE, LineRuns, added_up, lcov
from gen_ci.results.table import Block, Folded, Paragraph, Table, shortened
from gen_ci.system.files import write_atomically
from gen_ci.system.text import first_few

BUSIEST = 10
NAME_WIDTH = 120
LISTED_RANGES = 10


class LineRange(NamedTuple):
    file: str  # from the project's root
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.file}:{self.first}" + f"-{self.last}" * (self.last > self.first)


class ChangedLinesReport(NamedTuple):
    sentence: str
    never_ran: list[LineRange]


def profile_blocks(result: JobResult) -> Iterator[Block]:
    profiles = {test.name: test.profile for test in result.tests if test.profile}
    functions: Counter[str] = Counter()
    for profile in profiles.values():
        functions.update(profile.functions)
    if total := sum(profile.instructions for profile in profiles.values()):
        rows = [
            (f"{count:,}", f"{count / total:.1%}", shortened(name, NAME_WIDTH))
            for name, count in functions.most_common(BUSIEST)
        ]
        line = f"{total:,} instructions ran, {rows[0][1]} of them in {rows[0][2]}."
        yield Folded(line, Table("", [("Instructions", "Share", "Function"), *rows], (0, 1)))
    if stacks := {name: each.stack for name, each in profiles.items() if each.stack is not None}:
        deepest = max(stacks, key=stacks.__getitem__)
        peak = f"The observed peak of the stack is {stacks[deepest]:,} bytes, in {deepest}."
        yield Paragraph(f"{peak} Other inputs may go deeper.")

    gaps = defaultdict(list)
    for test in result.tests:
        if test.unprofiled:
            gaps["No profile of", test.unprofiled].append(test.name)
        if test.profile and test.profile.unsteady:
            gaps["No comparable figures for", test.profile.unsteady].append(test.name)
        if test.profile and test.profile.no_stack:
            gaps["No peak stack for", test.profile.no_stack].append(test.name)
    for (what, why), tests in gaps.items():
        yield Paragraph(f"{what} {first_few(tests)}: {why}.")
    if result.profile and result.profile.no_lines:
        yield Paragraph(f"No line coverage: {result.profile.no_lines}.")


def write_coverage(results: Sequence[JobResult], folder: Path) -> None:
    """Added up over the jobs. That of an earlier run must not pass for this one's."""
    if lines := _lines_of(results):
        write_atomically(folder / COVERAGE_FILE, lcov(lines))
    else:
        (folder / COVERAGE_FILE).unlink(missing_ok=True)


def _lines_of(results: Sequence[JobResult]) -> LineRuns:
    return added_up(result.profile.lines for result in results if result.profile)


def changed_lines_report(
    results: Sequence[JobResult], due: Sequence[str]
) -> ChangedLinesReport | None:
    """`due` names the jobs that had to profile. Any one of them may be the one to run a line."""
    changed = [each.profile.changed for each in results if each.profile]
    touched = {(file, line) for each in changed for file in each for line in each[file]}
    lines = _lines_of(results)
    judged = sorted((f, n) for f, n in touched if lines.get(f, {}).get(n) is not None)
    if not judged:
        return None
    if not (missed := [(file, line) for file, line in judged if not lines[file][line]]):
        return ChangedLinesReport("Every changed line that the line table shows has run.", [])
    whole = {each.job for each in results if _is_whole(each)}
    if lacking := [job for job in due if job not in whole]:
        why = f"{first_few(lacking)} did not profile every test to its end"
        return ChangedLinesReport(f"The changed lines are not judged, since {why}.", [])
    ranges = _ranges(missed)
    share = f"{len(missed):,} of the {len(judged):,} changed lines that the line table shows"
    listed = first_few(list(map(str, ranges)), LISTED_RANGES)
    return ChangedLinesReport(f"No profiled test ran {share}: {listed}.", ranges)


def _is_whole(result: JobResult) -> bool:
    if not result.profile or result.profile.no_lines or (result.left_out and not result.shard):
        return False
    return not any(test.unprofiled or test.verdict == "failed" for test in result.tests)


def _ranges(places: list[tuple[str, int]]) -> list[LineRange]:
    """Neighbours make one notice, since GitHub shows only ten of a step."""
    ranges: list[LineRange] = []
    for file, line in places:
        if ranges and (ranges[-1].file, ranges[-1].last) == (file, line - 1):
            ranges[-1] = ranges[-1]._replace(last=line)
        else:
            ranges.append(LineRange(file, line, line))
    return ranges
