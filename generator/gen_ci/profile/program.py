"""What a profile needs to know of a linked program."""

import hashlib
import re
import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gen_ci.image import elf
from gen_ci.image.elf_file import EM_ARM, EM_RISCV, EM_XTENSA, ElfFile
from gen_ci.image.names import demangled, steady
from gen_ci.profile import line_table, processors
from gen_ci.profile.frame_table import frame_sizes
from gen_ci.profile.processors import Effect

NO_FUNCTION = "(no function)"

_LABEL, _OBJECT, _FUNCTION = range(3)  # the types of a symbol
# A compiler splits and copies a function as it sees fit. To its author they are all that function.
_COPY = re.compile(r"[.$](?:part|constprop|isra|cold|lto_priv)\b.*")
_FAULT_VECTORS = slice(3, 8)  # HardFault, MemManage, BusFault, UsageFault, SecureFault
_LONGEST_IF_THEN = 18  # in bytes, with the four instructions that it may govern
_PROCESSORS = {EM_RISCV: processors.RISC_V, EM_XTENSA: processors.XTENSA}


class _Symbol(NamedTuple):
    address: int
    size: int
    type: int
    name: str
    section_index: int


class Program:
    """Raises InputError for a file that cannot be read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.spans = [span for span in elf.spans(path) if not span.is_load_copy]
        with elf.opened(self._path) as image:
            self._stored = {
                span: image.content(image.sections[span.section_index])
                for span in self.spans
                if span.is_stored
            }
            symbols = list(_symbols(image))
            self.stack_symbols = [each.address for each in symbols if "stack" in each.name.lower()]
            self._add_functions(symbols, has_mode_bit=image.machine == EM_ARM)
            self.entry: int = image.entry
            self.processor: processors.Processor | None = None
            self.fault_handlers: set[int] = set()
            self.frames: dict[int, int] = {}
            """From each of these addresses on, its function holds that many bytes of stack."""
            if image.is_little_endian:
                self._find_processor(image.machine)
                table = image.content_named(".debug_frame")
                self.frames = dict(frame_sizes(table, image.address_size, self._was_linked))
        self.digest = hashlib.sha256(b"".join(self._stored.values())).hexdigest()
        self.instructions: dict[Effect, set[int]] = defaultdict(set)
        """The addresses with each effect, among those that `recognise` was given."""
        self.conditional: set[int] = set()
        """QEMU counts an instruction at these addresses even if its condition makes it idle."""
        self._recognised: set[int] = set()

    def function_at(self, address: int) -> str:
        name = self._names[bisect_right(self.starts, address) - 1]
        return _as_written(name) if name else NO_FUNCTION

    def start_of_function(self, address: int) -> int:
        return self.starts[bisect_right(self.starts, address) - 1]

    def end_of_function(self, address: int) -> int:
        return self.starts[bisect_right(self.starts, address)]

    def recognise(self, addresses: Iterable[int]) -> None:
        """Only a run tells where instructions start, since their lengths differ."""
        if not (self.processor and (new := set(addresses) - self._recognised)):
            return
        for span, content in self._stored.items():
            start, end = span.start, span.end
            for address in (each for each in new if start <= each < end):
                offset = address - start
                for effect in self.processor.effects(content[offset : offset + 4]):
                    self.instructions[effect].add(address)
                    if effect is Effect.IF_THEN:
                        size = processors.if_then_size(content[offset : offset + _LONGEST_IF_THEN])
                        self.conditional.update(range(address, address + size, 2))
        self._recognised |= new

    def line_rows(self) -> list[line_table.Row]:
        with elf.opened(self._path) as image:
            lines, line_strings, strings = (
                image.content_named(f".debug_{name}") for name in ("line", "line_str", "str")
            )
            sections = line_table.Sections(
                lines, line_strings, strings, "little" if image.is_little_endian else "big"
            )
            return list(line_table.rows(sections, self._was_linked))

    def _was_linked(self, address: int) -> bool:
        """A linker moves the tables of code that it drops to 0, or to the highest address."""
        return address > 1 and any(span.start <= address < span.end for span in self._stored)

    def _add_functions(self, symbols: list[_Symbol], *, has_mode_bit: bool) -> None:
        """Every address gets one name, or none. A label counts only outside any function."""
        code = {span.section_index: span for span in self.spans if span.is_code}
        names: dict[int, str] = {0: "", 1 << 64: ""} | {span.end: "" for span in code.values()}
        found = []
        for symbol in symbols:
            if symbol.type == _FUNCTION and symbol.section_index:
                found.append(symbol._replace(address=symbol.address & ~has_mode_bit))
            elif (span := code.get(symbol.section_index)) and symbol.address < span.end:
                found.append(symbol)
        last, end = -1, 0
        for each in sorted(found, key=lambda s: (s.address, -s.type, -s.size, len(s.name), s.name)):
            if each.address != last and (each.address >= end or each.type == _FUNCTION):
                names[each.address] = "" if each.type == _OBJECT else each.name
                last, end = each.address, max(end, each.address + each.size)
                if each.size:
                    names.setdefault(end, "")
        self.starts = sorted(names)
        self._names = [names[start] for start in self.starts]

    def _find_processor(self, machine: int) -> None:
        """Among Arm's, a Cortex-M is known by its vector table, which starts a section."""
        self.processor = _PROCESSORS.get(machine)
        for content in self._stored.values() if machine == EM_ARM else ():
            vectors = struct.unpack("<8I", content[:32].ljust(32, b"\0"))
            stack, reset = vectors[:2]
            if stack % 4 == 0 and reset % 2 and self._is_function(reset - 1):
                self.processor, self.entry = processors.CORTEX_M, reset - 1
                self.stack_symbols.append(stack)
                handlers = (each - 1 for each in vectors[_FAULT_VECTORS] if each != reset)
                self.fault_handlers = set(filter(self._is_function, handlers))
                return

    def _is_function(self, address: int) -> bool:
        is_start = address > 0 and self.start_of_function(address) == address
        return is_start and self.function_at(address) != NO_FUNCTION


@cache
def _as_written(name: str) -> str:
    return demangled(steady(_COPY.sub("", name)))


def _symbols(image: ElfFile) -> Iterator[_Symbol]:
    names, rows = image.symbol_table()
    for offset, address, size, info, index in rows:
        name = names[offset : names.index(0, offset)].decode(errors="replace")
        if info & 15 <= _FUNCTION and name and not name.startswith(("$", ".L")):
            yield _Symbol(address, size, info & 15, name, index)
