"""The board support, with plain programs on QEMU."""

import shutil
from pathlib import Path

import pytest

from rig import INSTALLED

PROGRAMS = Path(__file__).with_name("board")


@pytest.fixture(scope="module")
def built(build, xtensa, tmp_path_factory):
    return build(PROGRAMS, tmp_path_factory.mktemp("with a space"), **xtensa)


@pytest.fixture
def qemu(built, run, need):
    def start(program, *arguments, flags=()):
        assert (built / program).exists()  # or QEMU would run for ever
        semihosting = "enable=on" + "".join(f",arg={each}" for each in (program, *arguments))
        machine = "-M", "sim", "-cpu", "lx106", "-nodefaults", "-display", "none"
        options = "-semihosting-config", semihosting, "-kernel", built / program
        return run(need("qemu-system-xtensa"), *machine, *flags, *options)

    return start


def test_arguments_and_printf(qemu):
    result = qemu("system", "echo", "a b", "c")
    assert (result.returncode, result.stdout) == (0, "<a b><c> 0.500 1099511627776")


def test_exit_code(qemu):
    assert qemu("system", "exit", 7).returncode == 7


@pytest.mark.parametrize(("mode", "kept"), [("wb", 0), ("ab", 9000)])
def test_host_files(qemu, tmp_path, mode, kept):
    source, target = tmp_path / "source", tmp_path / "target"
    source.write_bytes(bytes(range(256)) * 20)
    target.write_bytes(b"x" * 9000)
    assert qemu("system", "copy", source, target, mode).returncode == 0
    assert target.read_bytes() == b"x" * kept + source.read_bytes()


def test_a_missing_file_sets_errno(qemu, tmp_path):
    result = qemu("system", "copy", tmp_path / "absent", tmp_path / "target", "wb")
    assert (result.returncode, result.stdout) == (1, "No such file or directory\n")


@pytest.mark.parametrize(
    ("fault", "code", "report"),
    [
        ("unaligned", 139, "Unhandled user exception: LoadStoreAlignmentCause"),
        ("null", 139, "Unhandled user exception: LoadStorePIFAddrErrorCause"),
        ("jump", 139, "pc 0x00000000"),
        ("divide", 139, "Unhandled user exception: IllegalInstructionCause"),
        ("assert", 134, 'assertion "zero" failed'),
    ],
)
def test_a_crash_is_reported_and_keeps_earlier_output(qemu, fault, code, report):
    result = qemu("system", fault)
    assert (result.returncode, result.stdout) == (code, "before")
    assert report in result.stderr


def test_the_clock_counts_instructions_exactly_however_often_the_timer_wraps(qemu):
    rounds = [1, 2, 1, 3, 1, 7_000_001, 7_000_001, 1, 30_000_001, 1]  # it wraps at 13.4 million
    unit, *counts = qemu("clock", *rounds, flags=("-icount", "shift=5,sleep=off")).stdout.split()
    assert unit == "instructions"
    [overhead] = {int(count) - 250 * each for count, each in zip(counts, rounds, strict=True)}
    assert 0 < overhead < 40


@pytest.mark.parametrize("flags", [(), ("-icount", "shift=4,sleep=off")])
def test_there_is_no_clock_unless_qemu_counts_as_it_expects(qemu, flags):
    assert qemu("clock", flags=flags).stdout == "no clock\n"


def test_constructors_and_destructors(qemu):
    assert qemu("objects").stdout == "+static +heap -heap -static "


def test_the_cxx_library(qemu, build, xtensa, need, tmp_path):
    headers = need(INSTALLED / "libstdcxx")
    build(PROGRAMS, tmp_path, "library", QEMU_XTENSA_LIBSTDCXX=headers, **xtensa)
    result = qemu(tmp_path / "library")
    assert (result.returncode, result.stdout) == (134, "too long for a small string, 2 seeds\n")
    assert "C++ runtime failure: vector::_M_range_check" in result.stderr


def test_arithmetic_matches_the_hosts_hardware(qemu, build, run, tmp_path):
    on_host = run(build(PROGRAMS, tmp_path, "arithmetic") / "arithmetic").stdout.splitlines()
    assert len(on_host) == (PROGRAMS / "arithmetic.c").read_text().count("  CHECK(")
    assert qemu("arithmetic").stdout.splitlines() == on_host


def test_cmakes_link_checks_tell_the_truth(built):
    cache = (built / "CMakeCache.txt").read_text().splitlines()
    assert {"HAVE_FOPEN:INTERNAL=1", "HAVE_FORK:INTERNAL="} <= set(cache)


def test_a_change_to_the_board_links_again(build, xtensa, run, tmp_path):
    board = shutil.copytree(xtensa["CMAKE_TOOLCHAIN_FILE"].parent, tmp_path / "board")
    folder = build(PROGRAMS, tmp_path / "out", CMAKE_TOOLCHAIN_FILE=board / "toolchain.cmake")
    assert "no work to do" in run("ninja", "-C", folder).stdout
    start = board / "start.c"
    start.write_text(start.read_text().replace("UnknownCause", "NovelCause"))
    assert run("ninja", "-C", folder).returncode == 0
    assert b"NovelCause" in (folder / "system").read_bytes()
