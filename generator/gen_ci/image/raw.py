"""Firmware in the forms that a flash programmer takes, which tell nothing of .bss or a stack."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

from gen_ci.archives.chunks import START, BadArchiveError, chunks_of, peek
from gen_ci.archives.containers import format_of, members_of
from gen_ci.image import elf
from gen_ci.image.elf import machine_of
from gen_ci.image.placement import place
from gen_ci.image.records import HEX_START, UF2_START, from_hex, from_uf2
from gen_ci.matrix.cores import Region

_RAW = {".bin", ".dfu", ".fw", ".img", ".ota", ".raw", ".rom", ".uf2"}
_AS_TEXT = {".hex", ".ihex", ".ihx", ".mot", ".s19", ".s28", ".s37", ".srec"}
_PACKED = {".7z", ".bz2", ".gz", ".tar", ".tgz", ".xz", ".zip", ".zst"}
_LINKED = (".elf", ".axf", ".out", "")
_NOT_LINKED_YET = (b"\x7fELF", b"!<arch>")
_TELLING_BYTES = 32
_DEEPEST_LAYER = 8  # a .tgz has two
_HEADER_RECORD = re.compile(rb"^S0\w+", re.MULTILINE)  # a file's name, which the chip never gets


def has_raw_suffix(path: Path) -> bool:
    return path.suffix.lower() in _RAW | _AS_TEXT


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in _PACKED


def original_of(path: Path) -> Path | None:
    """The ELF file beside a raw image that has its name: `app.elf` or `app` for `app.bin`."""
    if not has_raw_suffix(path):
        return None
    candidates = (path.with_suffix(suffix) for suffix in _LINKED)
    return next((each for each in candidates if machine_of(each) is not None), None)


def may_be_firmware(path: Path) -> bool:
    """By its name, or because it is binary, and has no suffix or lies beside a linked program."""
    if path.suffix.lower() in _RAW | _AS_TEXT | _PACKED:
        return True
    with path.open("rb") as stream:
        start = stream.read(4096)
    if b"\0" not in start or start.startswith(_NOT_LINKED_YET):
        return False
    return not path.suffix or any(machine_of(each) is not None for each in path.parent.iterdir())


def payloads(path: Path) -> Iterator[tuple[str, bytes]]:
    """What a programmer would write to the chip. Each raw image in an archive has its name."""
    if not is_packed(path):
        yield "", _decoded(path.read_bytes())
        return
    with path.open("rb") as file, suppress(BadArchiveError):
        yield from _packed(Path(path.name), chunks_of(file), _DEEPEST_LAYER)


def _packed(name: Path, chunks: Iterator[bytes], layers: int) -> Iterator[tuple[str, bytes]]:
    start = peek(chunks)
    whole = chain([start], chunks)
    if start.startswith(_NOT_LINKED_YET):
        return
    if layers and (kind := format_of(start)):
        for member in members_of(kind, whole):
            with suppress(BadArchiveError):
                yield from _packed(Path(member.name or name.stem), member.content, layers - 1)
    elif has_raw_suffix(name):
        yield str(name), _decoded(b"".join(whole))


def _decoded(content: bytes) -> bytes:
    if content.startswith(UF2_START):
        return from_uf2(content)
    if b"\0" not in content and HEX_START.search(content, 0, START):
        return b"".join(from_hex([_HEADER_RECORD.sub(b"", content)])) or content
    return content


def traces_of(image: Path) -> list[bytes]:
    """What a raw image holds if it was made from this one: the start of some section."""
    starts = (elf.start_of(image, s, _TELLING_BYTES) for s in elf.spans(image) if s.is_stored)
    return [start for start in starts if len(set(start)) > 2]


def room_for(size: int, image: Path, regions: Mapping[str, Region]) -> int:
    """How large a raw form of `image` may be: what the regions that store the image can hold.

    A region that the image leaves alone, such as an external flash, may take a raw image too.
    """
    placed = place(elf.spans(image), regions)
    copied = {each.span.section_index for each in placed if each.span.is_load_copy}
    stored = [
        each
        for each in placed
        if each.span.is_load_copy or (each.span.is_stored and each.span.section_index not in copied)
    ]
    holding = [regions[name] for each in stored for name in each.regions]
    homes = {(region.origin, region.origin + region.size) for region in holding}
    room = end = 0
    for low, high in sorted(homes):
        room, end = room + max(0, high - max(low, end)), max(end, high)
    if homes and size >= max(each.span.end for each in stored) - stored[0].span.start:
        room = end - min(homes)[0]  # objcopy fills the addresses between the regions
    unused = regions.keys() - {name for each in placed for name in each.regions}
    return max([room, *(regions[name].size for name in unused)])
