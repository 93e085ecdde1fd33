"""Firmware in the forms that a flash programmer takes, which tell nothing of .bss or a stack."""

from pathlib import Path

from gen_ci.image.elf import machine_of

_RAW = {".bin", ".dfu", ".fw", ".img", ".ota", ".raw", ".rom", ".uf2"}
_AS_TEXT = {".hex", ".ihex", ".ihx", ".mot", ".s19", ".s28", ".s37", ".srec"}
_PACKED = {".7z", ".bz2", ".gz", ".tar", ".tgz", ".xz", ".zip", ".zst"}
_LINKED = (".elf", ".axf", ".out", "")
_NOT_LINKED_YET = (b"\x7fELF", b"!<arch>")


def original_of(path: Path) -> Path | None:
    """The ELF file beside a raw image that has its name: `app.elf` or `app` for `app.bin`."""
    if path.suffix.lower() not in _RAW | _AS_TEXT:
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
