"""The rule that every listed kernel is defined in a source that its family compiles."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from gen_ci.executorch.build import CPP_SUFFIXES, PORTABLE_FOLDER, Build
from gen_ci.executorch.cmake import LISTS
from gen_ci.executorch.cpp.definitions import Definition, parse
from gen_ci.executorch.cpp.macros import LimitError
from gen_ci.executorch.cpp.outline import Piece
from gen_ci.executorch.cpp.preprocessor import Preprocessor
from gen_ci.executorch.files import (
    OUTPUT_FOLDERS,
    THIRD_PARTY,
    ProjectFiles,
    unreadable,
    visible,
)
from gen_ci.executorch.kernel_list import Kernel, KernelList
from gen_ci.executorch.layout import Family
from gen_ci.executorch.rules import Rule
from gen_ci.findings import Finding

_PORTABLE = "torch::executor::native"
_NOT_FOUND = (Rule.UNDEFINED_KERNEL, Rule.WRONG_NAMESPACE)


class FunctionIndex:
    """The functions that some sources define."""

    def __init__(self, preprocessor: Preprocessor) -> None:
        self.callable: dict[str, Path] = {}
        self.namesakes: dict[str, list[tuple[Definition, Path]]] = defaultdict(list)
        self.unparsed: dict[str, tuple[str, Path]] = {}  # the cause and file, by each word in it
        self.headers: set[str] = set()
        self._preprocessor = preprocessor

    def read(self, sources: Iterable[Path], wanted: set[str]) -> set[str]:
        """Read until the wanted functions are found. Returns those that were not."""
        wanted = wanted - self.callable.keys()
        for source in sources:
            if not wanted:
                break
            unit = self._preprocessor.run(source)
            self.headers |= unit.headers
            try:
                contents = parse(unit.code)
            except LimitError as error:
                raise unreadable(source, error) from None
            for definition in contents.definitions:
                self.namesakes[_last_part(definition.name)].append((definition, source))
                if not definition.obstacle:
                    self.callable.setdefault(definition.name, source)
                    wanted.discard(definition.name)
            for cause, words in contents.unparsed:
                self.unparsed.update(dict.fromkeys(words, (cause, source)))
        return wanted


def check_kernels(
    listed: KernelList,
    build: Build,
    family: Family,
    files: ProjectFiles,
    outline_of: Callable[[str], list[Piece]],
) -> Iterator[Finding]:
    preprocessor = Preprocessor(outline_of, files.root, build.include_folders, build.definitions)
    compiled, unlisted = FunctionIndex(preprocessor), FunctionIndex(preprocessor)
    missing = compiled.read(build.sources, {kernel.function for kernel in listed.kernels})
    headers = (Path(header) for header in sorted(compiled.headers))
    missing = compiled.read((h for h in headers if h.is_relative_to(family.backend)), missing)
    well_formed = {name for name in missing if "::native::native::" not in name}
    unlisted.read(_other_sources(build, family, files.root), well_formed)
    # A source that the checkout lacks may define ExecuTorch's kernels or a vendor's, but is not
    # expected to define a kernel in one of the family's own namespaces.
    own_namespaces = {name.rpartition("::")[0] for name in compiled.callable} - {_PORTABLE}
    for kernel in listed.kernels:
        if kernel.function in missing:
            rule, message = _diagnose(kernel, compiled, unlisted, family, files)
            is_foreign = kernel.function.rpartition("::")[0] not in own_namespaces
            if rule in _NOT_FOUND and is_foreign and build.has_unread_sources:
                rule = Rule.UNREAD
                message = f"{kernel.function} is in no source that could be read"
            yield rule.finding(message, listed.file, kernel.line)


def _other_sources(build: Build, family: Family, root: Path) -> Iterator[Path]:
    """Where a forgotten source may be, likeliest first."""
    seen = set(build.sources)
    beside = sorted({source.parent for source in build.sources} - {root})
    for top in (family.folder, root / PORTABLE_FOLDER, family.backend, *beside):
        found = visible(top, (*THIRD_PARTY, *OUTPUT_FOLDERS, "test", "tests"))
        paths = {path for path in found if path.suffix in CPP_SUFFIXES} - seen
        yield from sorted(filter(Path.is_file, paths), key=lambda path: (path.parent, path.name))
        seen |= paths


def _diagnose(
    kernel: Kernel,
    compiled: FunctionIndex,
    unlisted: FunctionIndex,
    family: Family,
    files: ProjectFiles,
) -> tuple[Rule, str]:
    function, name = kernel.function, _last_part(kernel.name)
    if "::native::native::" in function:
        mended = kernel.name.replace(f"::native::{name}", f"::{name}")
        return Rule.DOUBLED_NAMESPACE, f"{kernel.name} means {function}: write {mended}"
    if source := unlisted.callable.get(function):
        lists = family.folder / "operators" / LISTS
        where = files.name(lists) if lists.exists() else "its CMake sources"
        fault = f"is defined in a source that {family.name} does not compile"
        return Rule.UNLISTED_SOURCE, f"{function} {fault}: add {files.name(source)} to {where}"
    for definition, source in compiled.namesakes[name] + unlisted.namesakes[name]:
        if definition.name == function:
            fault = f"is {definition.obstacle} in {files.name(source)}"
            return Rule.HIDDEN_KERNEL, f"{function} {fault}, so the generated code cannot call it"
    if unparsed := next(filter(None, map(compiled.unparsed.get, _macro_arguments(name))), None):
        cause, source = unparsed
        return Rule.UNREAD, f"{function} may be in {files.name(source)}, but {cause}"
    own = [each for each in unlisted.namesakes[name] if each[1].is_relative_to(family.folder)]
    for definition, source in compiled.namesakes[name] + own:
        found = f"{files.name(source)} defines {definition.name}"
        return Rule.WRONG_NAMESPACE, f"{kernel.name} means {function}, but {found}"
    return Rule.UNDEFINED_KERNEL, f"{function} is defined nowhere"


def _last_part(name: str) -> str:
    return name.rpartition("::")[2]


def _macro_arguments(name: str) -> list[str]:
    """The words from which a macro may build the name: for `add_out`, itself or `add`."""
    return [name.rsplit("_", cuts)[0] for cuts in range(min(name.count("_"), 3) + 1)]
