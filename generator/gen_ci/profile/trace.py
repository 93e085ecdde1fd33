"""The file that the plugin writes."""

from array import array
from bisect import bisect_left, bisect_right
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from gen_ci.profile.plugin import CannotProfileError

NONE = 2**64 - 1


class Instruction(NamedTuple):
    """One that ran. plugin.c has the same fields."""

    address: int
    runs: int
    lowest_store: int  # NONE if it never stored
    highest_store: int
    cut_short: int  # how often its block ended here, before the block's last instruction
    # Of the block in which it last ran:
    block_start: int
    entered_at: int  # how many instructions had run by then
    came_from: int  # the instruction that ran just before
    first_came_from: int


_WIDTH = len(Instruction._fields)


class Trace:
    """A test has tens of thousands of instructions, so they stay in columns."""

    def __init__(self, file: Path) -> None:
        content = file.read_bytes() if file.exists() else b""
        if len(content) % 8 or not content.endswith(b"\xff" * 8):
            raise CannotProfileError("QEMU ended without writing its trace")
        words = array("Q", content)
        count, self.last, has_other_processors, _ = words[-4:]
        if has_other_processors:
            raise CannotProfileError("it ran on more than one processor")
        self._records, self._edges = words[: count * _WIDTH], words[count * _WIDTH : -4]
        self.addresses, self.runs = self._records[0::_WIDTH], self._records[1::_WIDTH]

    def forget_after(self, address: int) -> None:
        """Drop the instructions that ran again after the one at `address` last did."""
        if last := self.at(address):
            kept = (each for each in map(self.at, self.addresses) if each)
            earlier = [each for each in kept if each.entered_at <= last.entered_at]
            self._records = array("Q", chain.from_iterable(earlier))
            self.addresses, self.runs = self._records[0::_WIDTH], self._records[1::_WIDTH]

    def at(self, address: int) -> Instruction | None:
        index = bisect_left(self.addresses, address)
        if index == len(self.addresses) or self.addresses[index] != address:
            return None
        return Instruction(*self._records[index * _WIDTH : (index + 1) * _WIDTH])

    def among(self, addresses: set[int]) -> list[Instruction]:
        return [each for each in map(self.at, sorted(addresses)) if each]

    def stores_among(self, addresses: set[int]) -> list[tuple[int, int, int]]:
        """The lowest and the highest address that each stored to, and then its own."""
        columns = zip(
            self._records[2::_WIDTH], self._records[3::_WIDTH], self.addresses, strict=True
        )
        return [each for each in columns if each[0] != NONE and each[2] in addresses]

    def first_written(self, start: int) -> int:
        """The lowest word from `start` on that the program stored to, or NONE."""
        index = bisect_right(self._edges, start)
        if index % 2:
            return start
        return self._edges[index] if index < len(self._edges) else NONE
