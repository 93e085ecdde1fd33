"""Reads the memory regions out of the map that GNU ld writes with -Map."""

import re
from pathlib import Path

from gen_ci.errors import InputError
from gen_ci.matrix.cores import Region

_ROW = re.compile(r"(\S+) +0x([0-9a-f]+) +0x([0-9a-f]+)\b[ !a-z]*\s*")
_DEFAULT = "*default*"  # the table's last row, whatever language ld speaks


def regions_in_map(file: Path, name: str) -> dict[str, Region]:
    """`name` is the file's for messages."""
    table = []
    with file.open(errors="replace") as stream:
        for row in filter(None, map(_ROW.fullmatch, stream)):
            table.append((row[1], int(row[2], 16), int(row[3], 16)))
            if row[1] == _DEFAULT:
                break
    table = table[:-1] if table and table[-1][0] == _DEFAULT else []
    if not table:
        raise InputError(
            f"{name} lists no memory region: it must be GNU ld's map, from a linker script "
            "that has MEMORY; otherwise write the regions under `memory`"
        )

    def lies_in_another(origin: int, size: int) -> bool:
        return any(o <= origin and origin + size <= o + s and size < s for _, o, s in table)

    # The linker has checked such a region, and only it knows which sections are whose.
    return {
        region: Region.model_construct(origin=origin, size=size, reserve={})
        for region, origin, size in table
        if size and not lies_in_another(origin, size)
    }
