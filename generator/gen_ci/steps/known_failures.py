"""Messages of vendors' tools and of crashing systems that have a known cause."""

import re
import socket
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gen_ci.guard.text_search import TextSearch

LONG_HOST_NAME = 47
LONG_LOG = 1 << 20  # from here on, it pays to prepare one search for all the crash banners


class KnownFailure(NamedTuple):
    name: str
    sign: str  # a pattern that starts with plain text, which keeps the search fast
    remedy: str
    fatal: bool = False  # it fails a test whatever else the output shows
    instead_of: str | None = None  # a vaguer failure whose sign comes with this one

    def __str__(self) -> str:
        return f"{self.name}: {self.remedy}"


# What each system prints when it gives up. Any of these fails a test.
CRASH_BANNERS = {
    "Zephyr": ("ZEPHYR FATAL ERROR", "ASSERTION FAIL ["),
    "ESP-IDF": ("Guru Meditation Error", "abort() was called at PC", "A stack overflow in task"),
    "Mbed OS": ("MbedOS Error Info", "MbedOS Fault Handler"),
    "NuttX": ("_assert: Assertion failed", "PANIC!!! "),
    "RIOT": ("RIOT kernel panic",),
    "RT-Thread": ("hard fault on thread:", "assertion failed at function:"),
    "Pico SDK": ("*** PANIC ***",),
    "Trusted Firmware-M": ("FATAL ERROR: HardFault", "FATAL ERROR: SecureFault"),
    "Ethos-U platform": ("Hard fault. irq=",),
    "Linux": ("Kernel panic - not syncing",),
    "QEMU": ("qemu: fatal: ",),
}

_LICENCE = "no licence"
_CHECK_LICENCE = "check that the toolchain's licence is current, covers this tool, and has a seat"

KNOWN_FAILURES = (
    KnownFailure(
        "the program crashed",
        r"\*WARNING\* Unhandled \w{1,20} exception",
        "the log names the exception; xt-run's exit code does not show it",
        fatal=True,
    ),
    KnownFailure(
        "the licence does not grant --turbo",
        r"TurboXim \) \*ERROR\* Unable to get license",
        "take --turbo out of the core's `simulator.command`, and raise the tests' `timeout`",
        instead_of=_LICENCE,
    ),
    KnownFailure(_LICENCE, r"\*ERROR\* Unable to get license", _CHECK_LICENCE, fatal=True),
    KnownFailure(_LICENCE, "Licensing error:", _CHECK_LICENCE),
    KnownFailure(_LICENCE, "No such feature exists", _CHECK_LICENCE),
    KnownFailure(
        "no core is registered",
        "no Xtensa core registered",
        "give the core a `config`, and its toolchain `kind: xtensa`",
    ),
    KnownFailure(
        "a kernel is not registered",
        r"kernel '[^'\n]{1,200}' not found",
        "`gen-ci model FILE.pte --core CORE` names those that the core lacks; "
        "with `cmake.models`, list this model too",
    ),
    KnownFailure(
        "the image overflows a memory region",
        r"region [`'][^'\n]{1,200}' overflowed by",
        "register fewer kernels with `cmake.models`, optimise for size, or enlarge the region",
    ),
)
ON_A_LONG_NAMED_HOST = KnownFailure(
    "the host's name is too long for the licence check",
    "No such feature exists",
    f"RJ-2025.5 needs one of under {LONG_HOST_NAME} characters; rename the host or container",
    instead_of=_LICENCE,
)


@cache  # thousands of tests may expect the same text
def _looked_for(
    expected: str, has_long_name: bool
) -> tuple[tuple[KnownFailure, ...], tuple[str, ...]]:
    possible = (*KNOWN_FAILURES, ON_A_LONG_NAMED_HOST) if has_long_name else KNOWN_FAILURES
    systems = [each for each in CRASH_BANNERS.values() if not any(b in expected for b in each)]
    return (
        tuple(each for each in possible if not re.search(each.sign, expected)),
        tuple(banner for banners in systems for banner in banners),
    )


class Symptoms:
    """Collects the known failures that a log shows."""

    def __init__(self, expected: str = "") -> None:
        """A test may ask for a sign in `expected`, which is then no failure."""
        has_long_name = len(socket.gethostname()) >= LONG_HOST_NAME
        self._unseen, self._banners = _looked_for(expected, has_long_name)
        self._seen: list[KnownFailure] = []
        self._crash: list[str] = []
        self._length = 0

    def read(self, text: str) -> None:
        for failure in [each for each in self._unseen if re.search(each.sign, text)]:
            self._unseen = tuple(each for each in self._unseen if each != failure)
            self._seen.append(failure)
        self._length += len(text)
        if self._crash or (self._length > LONG_LOG and not self._search.found_in(text.encode())):
            return
        if found := [text.index(banner) for banner in self._banners if banner in text]:
            line = text[text.rfind("\n", 0, min(found)) + 1 :].partition("\n")[0]
            self._crash = [f"the program crashed: {line.strip()}"]

    @cached_property
    def _search(self) -> "TextSearch":
        from gen_ci.guard.text_search import TextSearch

        return TextSearch(each.encode() for listed in CRASH_BANNERS.values() for each in listed)

    @property
    def lacks_licence(self) -> bool:
        return any(each.name == _LICENCE for each in self._seen)

    @property
    def fatal(self) -> list[str]:
        return [*self._crash, *(each.name for each in self._seen if each.fatal)]

    @property
    def remedies(self) -> list[str]:
        vague = {each.instead_of for each in self._seen}
        return list(dict.fromkeys(str(each) for each in self._seen if each.name not in vague))
