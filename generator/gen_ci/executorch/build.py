"""What a family's CMake code compiles, and what is wrong with it."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from gen_ci.executorch.cmake import LISTS, Evaluation, Fact, Fault
from gen_ci.executorch.files import ProjectFiles, note_if, read_text, shown
from gen_ci.executorch.layout import Family
from gen_ci.executorch.rules import Rule
from gen_ci.executorch.targets import product_targets, target_of
from gen_ci.findings import Finding

CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".C")
PORTABLE_FOLDER = "kernels/portable/cpu"

_SOURCE_SUFFIXES = (*CPP_SUFFIXES, ".c", ".S", ".s", ".h", ".hpp")
_SCOPES = ("INTERFACE", "PRIVATE", "PUBLIC")
_PORTABLE_LIBRARIES = {"portable_kernels", "portable_ops_lib"}


class Build:
    """A family's sources, include folders and definitions, from what the CMake probe recorded."""

    def __init__(
        self, evaluation: Evaluation, family: Family, others: list[Path], files: ProjectFiles
    ) -> None:
        self.sources: dict[Path, None] = {}  # the C++ files that the product links, in order
        self.include_folders: dict[Path, None] = {}
        self.definitions: list[str] = []  # NAME=VALUE
        self.findings: list[Finding] = []
        self.kernel_list: Path | None = None  # the one that the code generator is given
        self.has_unread_sources = False
        self.family_built_instead: Path | None = None
        self._family, self._others, self._files = family, others, files
        self._build_folder = evaluation.build_folder
        self._words: dict[Path, dict[str, int]] = {}

        facts = self._own_facts(evaluation.facts)
        self._product = product_targets(facts, family.folder)
        self._generated = {
            path for each in facts if each.kind == "generated" for path in _outputs(each)
        }
        self._included = [
            _path(each, each.arguments[-1])
            for each in facts
            if each.kind == "included" and "NOTFOUND" not in each.arguments
        ]
        finished = bool(facts) and facts[-1].kind == "end"
        self.findings += [self._fault(fault, finished) for fault in evaluation.faults]
        if not (finished or evaluation.faults):
            self.findings.append(self._fault(Fault("it stopped with no message", []), finished))
        self.is_complete = all(finding.severity == "note" for finding in self.findings)
        for fact in facts if self.is_complete else []:
            self._take(fact)

    def _own_facts(self, facts: list[Fact]) -> list[Fact]:
        """The facts that describe this family's build.

        With this core's options, the backend's CMake code may enter another family's folder and
        not this one's. That other family's facts are then left out.
        """
        end = next((at for at, each in enumerate(facts) if each.kind == "outer-end"), 0)
        entered = [Path(each.arguments[0]) for each in facts[:end] if each.kind == "entered"]
        if any(folder.is_relative_to(self._family.folder) for folder in entered):
            return facts
        self.family_built_instead = next(filter(None, map(self._other_family, entered)), None)
        if self.family_built_instead is None:
            return facts
        shared = [each for each in facts[:end] if not self._other_family(each.folder)]
        return shared + facts[end:]

    def _other_family(self, folder: Path) -> Path | None:
        return next((other for other in self._others if folder.is_relative_to(other)), None)

    def _is_own(self, path: Path) -> bool:
        return path.is_relative_to(self._family.folder)

    def _fault(self, fault: Fault, finished: bool) -> Finding:
        # Code above the family may need the programs and packages that the probe leaves out.
        is_syntax = any(word in fault.message for word in ("Parse error", "Flow control"))
        matters = is_syntax or not finished or any(self._is_own(file) for file, _ in fault.places)
        file, line = fault.places[0] if fault.places else (self._family.folder, None)
        finding = Rule.CMAKE.finding(f"CMake fails: {fault.message}", shown(file), line)
        return note_if(not matters, finding)

    def _take(self, fact: Fact) -> None:
        arguments = fact.arguments
        match fact.kind:
            case "sources":
                for path in _sources(fact, _without_generator_expressions(arguments[2:])):
                    self._add_source(fact, path)
            case "unknown":
                self._unknown_command(fact)
            case "includes":
                folders = (
                    _path(fact, word) for word in _without_generator_expressions(arguments[1:])
                )
                self.include_folders.update(dict.fromkeys(filter(os.path.isdir, folders)))
            case "definitions":
                words = arguments[2 if arguments[0].startswith("target_") else 1 :]
                self.definitions += [
                    word.removeprefix("-D") + ("" if "=" in word else "=1")
                    for word in words
                    if re.match(r"(-D)?\w+(=|$)", word) and word not in _SCOPES
                ]
            case "bindings" if self._is_own(fact.folder):
                for keyword, value in pairwise(arguments):
                    path = _path(fact, value)
                    if keyword == "FUNCTIONS_YAML" and path.is_relative_to(self._family.backend):
                        self.kernel_list = path
            case "links" if _PORTABLE_LIBRARIES.intersection(arguments) and self._counts(fact):
                portable = sorted((self._files.root / PORTABLE_FOLDER).glob("*.cpp"))
                self.sources.update(dict.fromkeys(portable))
                self.has_unread_sources |= not portable
            case "included" if arguments[1:] == ["NOTFOUND"] and self._is_own(fact.folder):
                path = _path(fact, arguments[0])
                self._absent(fact, path, is_gone=bool(path.suffix) and self._is_gone(path))
            case "skipped" if self._is_own(fact.folder):
                folder = Path(arguments[0])
                is_gone = self._is_gone(folder / LISTS)
                self.has_unread_sources |= not is_gone
                self._absent(fact, folder / LISTS, is_gone, word=folder.name)

    def _counts(self, fact: Fact) -> bool:
        return target_of(fact) in self._product

    def _add_source(self, fact: Fact, path: Path) -> None:
        if path.is_relative_to(self._build_folder) or path in self._generated:
            return
        if path.is_relative_to(self._files.root) and path.is_file():
            if path.suffix in CPP_SUFFIXES and self._counts(fact):
                self.sources[path] = None
        elif self._is_own(fact.folder) or (
            # Another family's own audit reports its sources, with that family's severity.
            path.is_relative_to(self._family.backend) and not self._other_family(fact.folder)
        ):
            is_gone = self._is_gone(path)
            self.has_unread_sources |= path.suffix in CPP_SUFFIXES and not is_gone
            self._absent(fact, path, is_gone)

    def _is_gone(self, path: Path) -> bool:
        """Whether a path is missing for good, unlike one that a job's `setup` may fetch."""
        files = self._files
        if not path.is_relative_to(files.root) or path.exists() or files.is_fetched_later(path):
            return False
        gap = files.first_missing(path)
        is_in_new_top_folder = gap != path and gap.parent == files.root
        return not is_in_new_top_folder or bool(files.new_place(path))

    def _absent(self, fact: Fact, path: Path, is_gone: bool, word: str = "") -> None:
        place = self._place(fact, word or path.name)
        if is_gone:
            message = self._files.absence(path, unlikely=self._others)
            self.findings.append(Rule.MISSING_SOURCE.finding(message, *place))
        else:
            name = self._files.name(path) if path.is_relative_to(self._files.root) else path
            message = f"{name} is out of the audit's reach, so it is not read"
            self.findings.append(Rule.UNREAD.finding(message, *place))

    def _unknown_command(self, fact: Fact) -> None:
        command, *arguments = fact.arguments
        named = [
            path
            for path in _sources(fact, _without_generator_expressions(arguments))
            if path.is_file()
        ]
        self.sources.update({path: None for path in named if path.suffix in CPP_SUFFIXES})
        if named or self._is_own(fact.folder):
            message = f"{command}() is not defined here; any source it names counts as compiled"
            place = self._place(fact, command)
            self.findings.append(Rule.UNREAD.finding(message, *place))

    def _place(self, fact: Fact, word: str) -> tuple[str, int | None]:
        """The file and line where the word was typed. Variables may carry it far from there."""
        for file in (fact.file, fact.folder / LISTS, *self._included):
            if file not in self._words:
                self._words[file] = _first_lines(file) if file.is_file() else {}
            if word in self._words[file]:
                return shown(file), self._words[file][word]
        return shown(fact.file), None


def _first_lines(file: Path) -> dict[str, int]:
    first: dict[str, int] = {}
    for number, line in enumerate(read_text(file).split("\n"), 1):
        code = line.partition("#")[0]
        for word in re.findall(r'[^\s"();/]+', code) + re.findall(r'[/"]([^"/]+)(?=")', code):
            first.setdefault(word, number)
    return first


def _without_generator_expressions(arguments: Iterable[str]) -> Iterator[str]:
    """Takes the value of each generator expression, unless its condition is plainly false."""
    for word in arguments:
        if not re.match(r"\$<(0|\$<BOOL:(|0|OFF|NO|FALSE|N)>|INSTALL_INTERFACE):", word, re.I):
            yield word.rpartition(":")[2].rstrip(">") if "$<" in word else word.rstrip(">")


def _path(fact: Fact, word: str) -> Path:
    return Path(os.path.normpath(fact.folder / word))


def _sources(fact: Fact, words: Iterable[str]) -> list[Path]:
    return [_path(fact, word) for word in words if word.endswith(_SOURCE_SUFFIXES)]


def _outputs(fact: Fact) -> Iterator[Path]:
    is_output = False
    for word in fact.arguments:
        if word.isupper() and word.isidentifier():
            is_output = word in ("OUTPUT", "BYPRODUCTS")
        elif is_output:
            yield _path(fact, word)
