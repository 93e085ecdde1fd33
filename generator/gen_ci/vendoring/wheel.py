"""The running gen-ci as a wheel, which a repository commits when its jobs cannot fetch gen-ci."""

import hashlib
import io
import zlib
from base64 import urlsafe_b64encode
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from gen_ci.system.files import write_atomically
from gen_ci.vendoring import copy

_WHEEL = b"Wheel-Version: 1.0\nGenerator: gen-ci\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def file_name() -> str:
    return f"{_stem()}-py3-none-any.whl"


def write(file: Path) -> None:
    """It holds no date, so the same gen-ci gives the same members."""
    from importlib.metadata import distribution  # `--check` has no use for it

    installed, info = distribution("gen-ci"), f"{_stem()}.dist-info"
    members = _package()
    for name in ("METADATA", "entry_points.txt"):
        members[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    members[f"{info}/licenses/LICENSE"] = members["gen_ci/shipped/LICENSE"]
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in _sealed(members, info).items():
            entry = ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    write_atomically(file, content.getvalue())


def differences(file: Path) -> list[str]:
    theirs = {name: data for name, data in _members(file).items() if ".dist-info/" not in name}
    return copy.unequal(_package(), theirs)


def is_as_written(file: Path) -> bool:
    """Whether some version of gen-ci wrote it, and nobody has changed it."""
    members = _members(file)
    info = "-".join(file.name.split("-")[:2]) + ".dist-info"
    return members == _sealed(members, info)


def _stem() -> str:
    return f"gen_ci-{copy.settings()['project']['version']}"


def _package() -> copy.Files:
    def in_wheel(name: str) -> str:
        is_code = name.startswith(f"{copy.PACKAGE_FOLDER}/")
        return name.removeprefix("generator/") if is_code else f"gen_ci/shipped/{name}"

    return {in_wheel(name): data for name, data in sorted(copy.own_files().items())}


def _sealed(members: copy.Files, info: str) -> copy.Files:
    """With the two files that say who wrote the wheel, and what it holds."""
    record = f"{info}/RECORD"
    members = members | {f"{info}/WHEEL": _WHEEL}
    lines = [
        f"{name},sha256={_digest(data)},{len(data)}\n"
        for name, data in members.items()
        if name != record
    ]
    return members | {record: "".join([*lines, f"{record},,\n"]).encode()}


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _members(file: Path) -> copy.Files:
    """None at all if it is damaged."""
    try:
        with ZipFile(file) as archive:
            return {name: archive.read(name) for name in archive.namelist() if name[-1:] != "/"}
    except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error):
        return {}
