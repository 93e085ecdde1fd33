"""Reads what an ExecuTorch model needs from the runtime out of its .pte or .bpte file."""

import mmap
import re
import struct
from pathlib import Path
from typing import NamedTuple

from flatbuffers.number_types import Int64Flags, Uint64Flags
from flatbuffers.table import Table

from gen_ci.errors import InputError

# Offsets may share a target, so a small file can describe an enormous model.
MAX_ENTRIES = 100_000
MAX_NAME_BYTES = 1024

# Field ids of ExecuTorch's schema/program.fbs.
_PROGRAM_PLANS, _PROGRAM_SEGMENTS = 1, 4
_PLAN_NAME, _PLAN_OPERATORS, _PLAN_DELEGATES, _PLAN_BUFFER_SIZES = 0, 6, 7, 8
_OPERATOR_NAME, _OPERATOR_OVERLOAD = 0, 1
_DELEGATE_ID = 0
_SEGMENT_OFFSET, _SEGMENT_SIZE = 0, 1
# And those of bundled_program_schema.fbs.
_BUNDLE_SUITES, _BUNDLE_PROGRAM = 1, 2
_SUITE_METHOD, _SUITE_CASES = 0, 1

_PROGRAM, _BUNDLE = b"ET12", b"BP08"


class Method(NamedTuple):
    name: str
    operators: tuple[str, ...]  # as the runtime looks them up, such as aten::add.out
    delegates: tuple[str, ...]
    planned_buffers: tuple[int, ...]  # the size of each, in bytes
    cases: int | None = None  # how many a bundle has for it


class Model(NamedTuple):
    methods: tuple[Method, ...]

    @property
    def operators(self) -> tuple[str, ...]:
        return tuple(sorted({name for method in self.methods for name in method.operators}))

    @property
    def tested_operators(self) -> set[str]:
        """A bundle's method does not run unless it has a case."""
        return {name for method in self.methods if method.cases != 0 for name in method.operators}


def read_model(path: Path) -> Model:
    try:
        with path.open("rb") as stream:
            _check_identifier(path, stream.read(64))
            with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
                reader = _Reader(content)
                return reader.bundle() if content[4:8] == _BUNDLE else reader.program()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (struct.error, TypeError):  # how flatbuffers reports an offset outside the file
        raise InputError(f"{path} is cut off or damaged: an offset points outside it") from None
    except ValueError as error:
        raise InputError(f"{path} is cut off or damaged: {error}") from None


def _check_identifier(path: Path, head: bytes) -> None:
    identifier = head[4:8]
    if head.startswith(b"version https://git-lfs"):
        raise InputError(f"{path} is a Git LFS pointer, not a model: run `git lfs pull`")
    for known in _PROGRAM, _BUNDLE:
        if identifier == known:
            return
        if re.fullmatch(known[:2] + rb"\d\d", identifier):
            found = identifier.decode()
            raise InputError(f"{path} has format {found}, and gen-ci reads {known.decode()}")
    raise InputError(f"{path} is not an ExecuTorch model: bytes 4 to 7 are not 'ET12' or 'BP08'")


class _Reader:
    """Adds the bounds checks that the flatbuffers runtime leaves to its caller."""

    def __init__(self, content: mmap.mmap | bytes) -> None:
        self._content = content
        self._entries = 0

    def bundle(self) -> Model:
        root = self._root()
        offset = root.Offset(_slot(_BUNDLE_PROGRAM))
        start, length = (root.Vector(offset), root.VectorLen(offset)) if offset else (0, 0)
        inner = self._content[start : start + length]
        if len(inner) < length or inner[4:8] != _PROGRAM:
            raise ValueError(f"it holds no whole program of format {_PROGRAM.decode()}")
        methods = _Reader(inner).program().methods
        cases = dict.fromkeys((method.name for method in methods), 0)
        for suite in self._tables(root, _BUNDLE_SUITES):
            if (name := self._text(suite, _SUITE_METHOD)) not in cases:
                raise ValueError(f"it has cases for {name!r}, but no such method")
            cases[name] += len(self._vector(suite, _SUITE_CASES, 4))
        return Model(tuple(method._replace(cases=cases[method.name]) for method in methods))

    def _root(self) -> Table:
        return Table(self._content, Table(self._content, 0).Indirect(0))

    def program(self) -> Model:
        root = self._root()
        if self._content[8:12] == b"eh00":
            self._check_length(root)
        methods = tuple(map(self._method, self._tables(root, _PROGRAM_PLANS)))
        if not methods:
            raise ValueError("it has no method")
        return Model(methods)

    def _check_length(self, root: Table) -> None:
        """Weights follow the flatbuffer, so reading that alone would not notice their loss."""
        length, first_segment = struct.unpack_from("<QQ", self._content, 16)
        for segment in self._tables(root, _PROGRAM_SEGMENTS):
            offset = segment.GetSlot(_slot(_SEGMENT_OFFSET), 0, Uint64Flags)
            if size := segment.GetSlot(_slot(_SEGMENT_SIZE), 0, Uint64Flags):
                length = max(length, first_segment + offset + size)
        if length > len(self._content):
            raise ValueError(f"it has {len(self._content):,} of its {length:,} bytes")

    def _method(self, plan: Table) -> Method:
        operators = map(self._operator, self._tables(plan, _PLAN_OPERATORS))
        delegates = (self._text(each, _DELEGATE_ID) for each in self._tables(plan, _PLAN_DELEGATES))
        sizes = [plan.Get(Int64Flags, at) for at in self._vector(plan, _PLAN_BUFFER_SIZES, 8)]
        if any(size < 0 for size in sizes):
            raise ValueError("a planned buffer has a negative size")
        return Method(
            self._text(plan, _PLAN_NAME),
            tuple(sorted(set(operators))),
            tuple(sorted(set(delegates))),
            tuple(sizes[1:]),  # the runtime reserves the first entry
        )

    def _operator(self, operator: Table) -> str:
        name = self._text(operator, _OPERATOR_NAME)
        overload = self._text(operator, _OPERATOR_OVERLOAD)
        if not name:
            raise ValueError("an operator has no name")
        return f"{name}.{overload}" if overload else name

    def _tables(self, table: Table, field: int) -> list[Table]:
        return [Table(self._content, table.Indirect(at)) for at in self._vector(table, field, 4)]

    def _vector(self, table: Table, field: int, width: int) -> range:
        """The position of each element."""
        if not (offset := table.Offset(_slot(field))):
            return range(0)
        start, count = table.Vector(offset), table.VectorLen(offset)
        self._entries += count
        if self._entries > MAX_ENTRIES:
            raise ValueError(f"it lists more than {MAX_ENTRIES:,} methods, operators and buffers")
        return range(start, start + count * width, width)

    def _text(self, table: Table, field: int) -> str:
        if not (offset := table.Offset(_slot(field))):
            return ""
        start, length = table.Vector(offset), table.VectorLen(offset)
        if length > MAX_NAME_BYTES:
            raise ValueError(f"a name is longer than {MAX_NAME_BYTES:,} bytes")
        if self._content[start + length : start + length + 1] != b"\0":
            raise ValueError("a name has no end")
        text = self._content[start : start + length].decode(errors="surrogateescape")
        if not text.isprintable():
            raise ValueError("a name is not printable text")
        return text


def _slot(field: int) -> int:
    return 4 + 2 * field
