"""The one check on all that a job uploads: no private toolchain, licence or secret may be in it."""

import hashlib
import html
import json
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

from gen_ci.archives.chunks import BadArchiveError, CutOffError, chunks_of, drain, peek
from gen_ci.archives.containers import format_of, members_of
from gen_ci.errors import FailureError
from gen_ci.guard.encodings import in_base64, in_utf16, signs_of, unwrapped
from gen_ci.guard.private_files import FileIndex
from gen_ci.guard.secrets import LONGEST_PIECE, MASK, Secrets
from gen_ci.guard.spellings import Spellings
from gen_ci.system.tree import remove, walk
from gen_ci.toolchain.provide import Installation

# The limits for one uploaded file. Each archive and each compression is a layer: a .tgz has two.
DEPTH_LIMIT = 8
SIZE_LIMIT = 16 << 30  # of what is inside it, over all layers
MEMBER_LIMIT = 1_000_000

_LONGEST_WRAPPED = 4 * LONGEST_PIECE  # its base64, with the breaks and indents between the rows
_PRIVATE = "which belongs to the toolchain or its licence"


class LeakError(Exception):
    """Ends a sentence that starts with a file's name. It may hold a secret, so mask it."""


class Guard:
    """It serves one thread, and knows the secrets that had been added when it was made."""

    def __init__(self, secrets: Secrets, installation: Installation) -> None:
        self._mask = secrets.mask
        self._telling = secrets.telling()
        self._in_base64 = _encoded(self._telling, in_base64)
        self._telling |= self._in_base64 | _encoded(self._telling, in_utf16)
        self._private = FileIndex(installation.private)
        self._public = FileIndex(installation.public)
        self._is_needed = bool(self._telling or installation.private)
        self._real_folder = cache(os.path.realpath)
        self._bytes_left = self._members_left = 0
        if self._is_needed:
            from gen_ci.guard.firmware import Firmware

            self._firmware = Firmware()
        self._lines = Spellings()
        for piece in self._telling:
            self._lines.add(os.fsdecode(piece))
        self._signs_of_base64 = Spellings()
        for sign in chain.from_iterable(map(signs_of, self._in_base64)):
            self._signs_of_base64.add(sign.decode())

    def check_entry(self, name: str, path: str, link: str = "") -> None:
        """All but the content of a file, a folder, or a link with that text."""
        if not self._is_needed:
            return
        folder, _, last = path.rpartition("/")
        real = os.path.realpath(path) if link else f"{self._real_folder(folder)}/{last}"
        if self._private.holds(real):
            raise LeakError(f"would carry {real}, {_PRIVATE}")
        self._check_text(os.fsencode(f"{name}\n{link}"), ())

    def check_content(self, chunks: Iterator[bytes], size: int) -> None:
        """It takes all the chunks, so a caller can write each one as it goes by."""
        if self._is_needed:
            self._bytes_left, self._members_left = SIZE_LIMIT, MEMBER_LIMIT
            self._inspect(chunks, size, ())
        drain(chunks)

    def failure(self, subject: str, error: Exception) -> FailureError:
        why = "; anyone who can read the repository could download it"
        return FailureError(self._mask(f"{subject} {error}{why * isinstance(error, LeakError)}"))

    def check_folder(self, folder: Path) -> None:
        """For a cache, which is saved with its links as they are."""
        top = str(folder.resolve())
        for path, status in walk(top) if self._is_needed else ():
            name = f"{folder.name}{path.removeprefix(top)}"
            try:
                self._check_file(name, path, status)
            except LeakError as error:
                raise self.failure(f"the cached file {name}", error) from None

    def clear_reports(self, folder: Path) -> list[str]:
        """Remove each report that may not be uploaded, and say why."""
        leaks = []
        for path, status in walk(str(folder)) if self._is_needed else ():
            name = os.path.relpath(path, folder.parent)
            try:
                self._check_report(name, path, status, set())
            except (LeakError, OSError) as error:
                remove(Path(path))
                why = error if isinstance(error, LeakError) else f"cannot be checked: {error}"
                leaks.append(self._mask(f"the report {name} was removed, since it {why}"))
        return leaks

    def redact(self, file: Path) -> None:
        """Mask the secrets in a JSON or XML report of gen-ci's own, which must stay."""
        if not (self._telling and file.is_file()):
            return
        content = file.read_bytes()
        text = os.fsdecode(content)
        for line in sorted(self._lines.candidates(content), key=lambda line: -len(line.raw)):
            text = line.replaced(text, MASK, _as_gen_ci_writes(line.text))
        file.write_bytes(os.fsencode(text))

    def _check_report(
        self, name: str, path: str, status: os.stat_result, followed: set[str]
    ) -> None:
        """The upload follows links, so a link stands for all that it leads to."""
        self._check_file(name, path, status)
        if stat.S_ISLNK(status.st_mode) and (target := os.path.realpath(path)) not in followed:
            followed.add(target)
            for each, its_status in walk(target):
                self._check_report(each.removeprefix(target), each, its_status, followed)

    def _check_file(self, name: str, path: str, status: os.stat_result) -> None:
        file = Path(path)
        self.check_entry(name, path, str(file.readlink()) if stat.S_ISLNK(status.st_mode) else "")
        if stat.S_ISREG(status.st_mode):
            with file.open("rb") as stream:
                self.check_content(chunks_of(stream), status.st_size)

    def _inspect(self, chunks: Iterator[bytes], size: int | None, within: tuple[str, ...]) -> None:
        """`within` has the name of each layer around these bytes."""
        chunks = self._watched(chunks, size, within)
        start = peek(chunks)
        kind, whole = format_of(start), chain([start], chunks)
        try:
            # All that can be got out of a file that is cut off has been seen by then.
            with suppress(CutOffError):
                for each in (
                    members_of(kind, whole) if kind else self._firmware.members(start, whole)
                ):
                    if len(within) == DEPTH_LIMIT:
                        raise BadArchiveError(f"it has more than the limit of {DEPTH_LIMIT} layers")
                    self._members_left -= 1
                    self._inspect(each.content, each.size, (*within, each.name))
        except BadArchiveError as error:
            raise _unchecked(str(error), within) from None
        drain(chunks)

    def _watched(
        self, chunks: Iterator[bytes], size: int | None, within: tuple[str, ...]
    ) -> Iterator[bytes]:
        """The same chunks, each after it was searched. At their end a copy is recognised."""
        digest = hashlib.sha256() if self._private.may_have(size) else None
        reach = max(self._lines.longest, _LONGEST_WRAPPED)
        seen, tail = 0, b""
        if self._members_left < 0:
            raise _unchecked(f"it has more than the limit of {MEMBER_LIMIT:,} members", ())
        for chunk in chunks:
            if within:
                self._bytes_left -= len(chunk)
                if self._bytes_left < 0:
                    raise _unchecked(f"it holds more than the limit of {SIZE_LIMIT >> 30} GiB", ())
            if tail:
                self._check_text(tail + chunk[:reach], within)
            self._check_text(chunk, within)
            if digest:
                digest.update(chunk)
            seen, tail = seen + len(chunk), (tail + chunk[-reach:])[-reach:]
            yield chunk
        original = digest and self._private.find(seen, digest.digest())
        if digest and original and not self._public.find(seen, digest.digest()):
            raise LeakError(f"would carry a copy of {original}{_place(within)}, {_PRIVATE}")

    def _check_text(self, text: bytes, within: tuple[str, ...]) -> None:
        for line in self._lines.candidates(text):
            if line.is_in(text):
                raise LeakError(f"would carry {self._telling[line.raw]}{_place(within)}")
        if any(self._signs_of_base64.candidates(text)):  # since joining rows is slow
            joined = unwrapped(text)
            for line in self._lines.candidates(joined):
                if line.raw in self._in_base64 and line.raw in joined:
                    raise LeakError(f"would carry {self._telling[line.raw]}{_place(within)}")


def _encoded(pieces: dict[bytes, str], forms_of: Callable[[bytes], list[str]]) -> dict[bytes, str]:
    return {os.fsencode(form): pieces[piece] for piece in pieces for form in forms_of(piece)}


def _as_gen_ci_writes(text: str) -> tuple[str, ...]:
    in_xml = html.escape(text, quote=False)
    return json.dumps(text, ensure_ascii=False)[1:-1], in_xml, in_xml.replace('"', "&quot;")


def _place(within: tuple[str, ...]) -> str:
    return "".join(f" in {name}" for name in reversed(within) if name)


def _unchecked(reason: str, within: tuple[str, ...]) -> LeakError:
    return LeakError(f"cannot be checked for private files and secrets{_place(within)}: {reason}")
