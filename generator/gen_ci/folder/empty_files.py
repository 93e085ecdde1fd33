"""Notices which empty files are opened. A compiler reads nothing from one, so its access time
stays as it is, and yet a change to it would change the build."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

_IN_OPEN, _IN_DONT_FOLLOW, _IN_ONESHOT = 0x20, 0x2000000, 0x80000000
_EVENT = struct.Struct("iIII")  # its watch, its kind, and two fields that are 0 for a file's


class EmptyFiles:
    """It uses Linux's inotify, and notices nothing without that."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self._opened: set[str] = set()
        self._names: dict[int, str] = {}
        self._events = -1
        if sys.platform == "linux" and (names := list(names)):
            libc = ctypes.CDLL(None)
            self._events = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            kinds = ctypes.c_uint32(_IN_OPEN | _IN_DONT_FOLLOW | _IN_ONESHOT)
            for name in names:
                path = os.fsencode(folder / name)
                self._names[libc.inotify_add_watch(self._events, path, kinds)] = name

    def opened(self) -> set[str]:
        while self._events >= 0:
            try:
                events = _EVENT.iter_unpack(os.read(self._events, _EVENT.size * 1024))
            except BlockingIOError:
                break
            self._opened.update(self._names[watch] for watch, kind, *_ in events if kind & _IN_OPEN)
        return self._opened

    def close(self) -> None:
        if self._events >= 0:
            os.close(self._events)
        self._events = -1
