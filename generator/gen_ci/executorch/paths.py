"""The rule that the source paths in the matrix exist."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from gen_ci.executorch.files import OUTPUT_FOLDERS, ProjectFiles, note_if
from gen_ci.executorch.rules import Rule
from gen_ci.findings import Finding
from gen_ci.matrix.model import git_source
from gen_ci.matrix.reader import KeyPath, Problem
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project

_SCRIPT = re.compile(r"(?![/~-])[^$`*?{}\[\]]+\.(?:sh|bash|py)")
_INTERPRETER = re.compile(r"bash|sh|source|\.|python[\d.]*")
_PREFIX = re.compile(r"\w+=.*|if|then|else|elif|do|while|until|!|\{|time|exec|env", re.DOTALL)


class Mention(NamedTuple):
    key: KeyPath
    path: str
    earlier: frozenset[str] = frozenset()  # names in the commands that run before it is needed


def check_paths(project: Project, files: ProjectFiles) -> Iterator[Finding]:
    stages = project.matrix.stages.values()
    made = [*OUTPUT_FOLDERS, *(path for stage in stages for path in stage.artifacts)]
    for key, name, earlier in dict.fromkeys(_mentions(project)):
        path = project.root / name
        if "$ENV{" in name or path.exists() or any(map(Path(name).is_relative_to, made)):
            continue
        if files.first_missing(path).name in earlier and not files.new_place(path):
            continue
        caveat = (
            _why_it_may_appear(path, earlier, files) if key[0] in ("stages", "toolchains") else ""
        )
        problem = Problem(key, files.absence(path) + caveat)
        yield note_if(caveat, Rule.MISSING_PATH.adopt(project.document.locate(problem)))


def _why_it_may_appear(path: Path, earlier: frozenset[str], files: ProjectFiles) -> str:
    """The end of the message, if a job may find the path although this checkout lacks it."""
    gap, has_moved = files.first_missing(path), files.new_place(path)
    if files.is_fetched_later(path) and not has_moved:
        return " here; it seems to be in a submodule"
    if gap.name in earlier or (earlier and gap != path and not has_moved):
        return ", unless an earlier command makes it"
    return ""


def _mentions(project: Project) -> Iterator[Mention]:
    matrix = project.matrix
    if not git_source(matrix.tool):
        yield Mention(("tool",), matrix.tool)
    if matrix.templates:
        yield Mention(("templates",), matrix.templates)
    for key, path in matrix.layout or ():
        if path:
            yield Mention(("layout", key), path)
    for job in {(job.key.stage, job.tools.name): job for job in project.jobs.values()}.values():
        yield from _job_mentions(job)


def _job_mentions(job: Job) -> Iterator[Mention]:
    """They come in the order of the job's work, since a command may create a later one's path."""
    stage, key = job.stage, ("stages", job.key.stage)
    earlier = _names(text for step in stage.before for text in step.texts())
    toolchain_key = ("toolchains", job.tools.name or "", "setup")
    yield from _script_mentions(toolchain_key, job.tools.toolchain.setup, earlier)
    yield from _script_mentions((*key, "setup"), stage.setup, earlier)
    if stage.cmake:
        for name in ("source", "toolchain_file"):
            if path := getattr(stage.cmake, name):
                yield Mention((*key, "cmake", name), path, frozenset(earlier))
    yield from _script_mentions((*key, "run"), stage.run, earlier)


def _script_mentions(key: KeyPath, scripts: list[str], earlier: set[str]) -> Iterator[Mention]:
    for index, script in enumerate(scripts):
        for words in _commands(script):
            path = _script_run_by(words)
            if path:
                place = (*key, index) if len(scripts) > 1 else key
                yield Mention(place, posixpath.normpath(path), frozenset(earlier))
            # Running a script does not create it, so its name is left out. "sh" takes its place,
            # to record that a command has run, which may have created other paths.
            earlier |= _names("sh" if word == path else word for word in words)
        earlier |= _names([script]) if _has_unparsed_commands(script) else set()


def _names(texts: Iterable[str]) -> set[str]:
    words = {word for text in texts for word in re.split(r"""[\s/=:,'"<>;]+""", text)}
    return words | {word.partition(".")[0] for word in words}  # sdk.git and sdk.tgz make sdk


def _has_unparsed_commands(script: str) -> bool:
    return bool(re.search(r"<<|\b(cd|pushd)\b", script))


def _commands(script: str) -> Iterator[list[str]]:
    """The words of each simple command, until the folder changes or the text is not code."""
    # shlex drops a comment together with its line's end, so each line gets a second one.
    text = script.replace("\\\n", "").replace("\n", "\n\n") + "\n\n"
    lexer = shlex.shlex(text, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    words: list[str] = []
    try:
        for word in lexer:
            if word in ("cd", "pushd", "case") or word.startswith("<<"):
                return
            if word.strip("();|&\n"):
                words += [word] if words or not _PREFIX.fullmatch(word) else []
            elif words:
                yield words
                words = []
    except ValueError:  # shlex cannot follow all of bash's quoting
        return


def _script_run_by(words: list[str]) -> str | None:
    program, *arguments = words
    if _INTERPRETER.fullmatch(program):
        return arguments[0] if arguments and _SCRIPT.fullmatch(arguments[0]) else None
    return program if "/" in program and _SCRIPT.fullmatch(program) else None
