"""What the guard finds, inside archives too, and what it lets pass."""

import bz2
import gzip
import io
import json
import lzma
import random
import struct
import subprocess
import tarfile
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gen_ci.archives.chunks import Cursor
from gen_ci.archives.decompress import zstd
from gen_ci.archives.member import Member
from gen_ci.archives.tar_format import END, header, tar_members
from gen_ci.errors import FailureError
from gen_ci.guard import check as guard_module
from gen_ci.guard.check import DEPTH_LIMIT, Guard, LeakError
from gen_ci.guard.secrets import Secrets
from gen_ci.toolchain.provide import Installation
from rig.archives import tar_bytes, tgz, zip_bytes

LICENCE = b'FEATURE cc vendor 1.0 permanent uncounted SIGN="0123456789ABCDEF"'
COMPILER, SHARED, OWN = (random.Random(seed).randbytes(5000) for seed in range(3))


def ar(content):
    return b"!<arch>\n%-48b%-10d`\n%b" % (b"data/", len(content), content)


def cpio(content, name=b"x\0"):
    fields = b"%08x" * 13 % (0, 0, 0, 0, 0, 0, len(content), 0, 0, 0, 0, len(name), 0)
    return b"070701" + fields + name + content


LAYERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "lzma": lambda content: lzma.compress(content, lzma.FORMAT_ALONE, preset=0),
    "zstd": zstd.compress,
    "tar": lambda content: tar_bytes({"a": "first", "long/" * 40 + "b": content}),
    "zip": lambda content: zip_bytes({"a": "first", "b": content}),
    "ar": ar,
    "cpio": cpio,
}


def wrapped(content, layers):
    return reduce(lambda inner, layer: LAYERS[layer](inner), layers, content)


def check(guard, content, chunk=1 << 18):
    chunks = (content[at : at + chunk] for at in range(0, len(content), chunk))
    guard.check_content(chunks, len(content))


def guard_for(text, name=""):
    secrets = Secrets()
    secrets.add("the secret", text, name)
    return Guard(secrets, Installation())


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    for name, content in {"private/cc": COMPILER, "private/h": SHARED, "public/h": SHARED}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def guard(kit):
    secrets = Secrets()
    secrets.add("the licence", LICENCE.decode())
    return Guard(secrets, Installation(private=[kit / "private"], public=[kit / "public"]))


@given(st.lists(st.sampled_from(sorted(LAYERS)), max_size=3), st.sampled_from([37, 1 << 18]))
def test_it_sees_through_any_nesting(guard, layers, chunk):
    with pytest.raises(LeakError, match="would carry the licence"):
        check(guard, wrapped(OWN + LICENCE + OWN, layers), chunk)
    with pytest.raises(LeakError, match=r"would carry a copy of .*private/cc"):
        check(guard, wrapped(COMPILER, layers), chunk)
    check(guard, wrapped(OWN, layers), chunk)


@pytest.mark.parametrize("form", ["gnu", "posix", "ustar", "v7"])
def test_it_reads_each_form_of_tar(guard, kit, form):
    packed = subprocess.check_output(["tar", "-cf", "-", f"--format={form}", "private"], cwd=kit)
    with pytest.raises(LeakError, match="in private/cc"):
        check(guard, tar_bytes({"harmless": "first"}) + packed)


@pytest.mark.parametrize(
    "first",
    [cpio(b"code") + cpio(b"", b"TRAILER!!!\0"), tar_bytes({"a": "x"})],
    ids=["cpio", "tar"],
)
def test_what_follows_an_archive_is_opened_too(guard, first):
    check(guard, first + bytes(700) + tgz({"init": OWN}))
    with pytest.raises(LeakError, match="private/cc in init"):
        check(guard, first + bytes(700) + tgz({"init": COMPILER}))


def test_a_table_of_integers_is_not_taken_for_lzma_data(guard):
    check(guard, struct.pack("<6i", 0x5D, 1, 7, 0, 3, 9))


def test_a_file_that_a_public_archive_holds_too_is_public(guard):
    check(guard, tgz({"h": SHARED}))


def test_a_file_that_is_cut_off_is_searched_as_far_as_it_goes(guard):
    check(guard, tgz({"a": OWN})[:3000])
    with pytest.raises(LeakError, match="the licence"):
        check(guard, gzip.compress(LICENCE * 9 + OWN * 2)[:-100])


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (wrapped(OWN, ["gzip"] * (DEPTH_LIMIT + 1)), "limit of 8 layers"),
        (gzip.compress(bytes(2 << 20)), "more than the limit"),
        (zip_bytes({str(number): "" for number in range(101)}), "limit of 100 members"),
        (cpio(b"code") + cpio(b"", b"x\0").replace(b"00000002", b"-0000002"), "damaged"),
        (b"7z\xbc\xaf\x27\x1c" + OWN, "the 7z format"),
        (zip_bytes({"a": OWN})[:-30], "damaged"),
        (gzip.compress(OWN)[:-8] + b"its CRC!", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_looked_into_is_refused(guard, monkeypatch, content, reason):
    monkeypatch.setattr(guard_module, "SIZE_LIMIT", 1 << 20)
    monkeypatch.setattr(guard_module, "MEMBER_LIMIT", 100)
    check(guard, wrapped(OWN, ["gzip"] * DEPTH_LIMIT))
    with pytest.raises(LeakError, match=f"cannot be checked.*{reason}"):
        check(guard, content)
    check(Guard(Secrets(), Installation()), content)  # a job with nothing private


@pytest.mark.parametrize("word", ["build", "1234", "x86_64", "production", "Administrator"])
def test_a_plain_secret_counts_only_beside_its_name(word):
    check(guard_for(word, "USER"), f"a {word} for all".encode())
    with pytest.raises(LeakError):
        check(guard_for(word, "USER"), f"HOME=/\nUSER={word}\n".encode())


def test_every_line_of_a_long_licence_is_found_and_masked():
    lines = [f"FEATURE f{number} vendor SIGN={number:020}" for number in range(500)]
    lines.append("k" * 300 + "end")
    secrets = Secrets()
    secrets.add("the licence", "\r\n".join(lines))
    for line in lines[::50]:
        assert secrets.mask(f"<{line}>") == "<***>"
        with pytest.raises(LeakError):
            check(Guard(secrets, Installation()), line.encode(), 100)


def test_reports_that_leak_are_removed_and_the_others_stay(guard, kit, tmp_path):
    reports = tmp_path / "reports"
    (reports / "logs").mkdir(parents=True)
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/licence").write_bytes(LICENCE)
    (reports / "logs/kept").write_bytes(OWN)
    (reports / "logs/all.tgz").write_bytes(tgz({"licence": LICENCE}))
    (reports / LICENCE.decode()).mkdir()
    links = {"folder": "../elsewhere", "above": kit, "loop": "loop"}
    for name, target in links.items():
        (reports / name).symlink_to(target)

    leaks = guard.clear_reports(reports)
    assert sorted(each.name for each in reports.rglob("*")) == ["kept", "logs", "loop"]
    assert len(leaks) == 4
    assert "SIGN" not in str(leaks)
    assert (tmp_path / "elsewhere/licence").exists()


def test_a_result_survives_without_the_secret(guard, tmp_path):
    (file := tmp_path / "result.json").write_text(json.dumps({"reason": f"saw {LICENCE.decode()}"}))
    guard.redact(file)
    assert json.loads(file.read_text()) == {"reason": "saw ***"}


def test_a_cache_is_checked_inside_its_wheels(guard, tmp_path):
    (tmp_path / "body").write_bytes(zip_bytes({"a": OWN}))
    guard.check_folder(tmp_path)
    (tmp_path / "body").write_bytes(zip_bytes({"a": COMPILER}))
    with pytest.raises(FailureError, match="body would carry a copy"):
        guard.check_folder(tmp_path)


def test_tars_in_a_row_are_one_layer(guard):
    many = tar_bytes({"a": "x"}) * 20
    check(guard, many)
    with pytest.raises(LeakError, match="private/cc in last"):
        check(guard, many + tar_bytes({"last": COMPILER}))


def test_gnu_tar_reads_the_headers_that_are_written(tmp_path):
    name, time = "é" * 120, 1_700_000_000_123_456_789
    written = header(Member(name, mode=0o751, time=time)) + END
    subprocess.run(["tar", "-xf", "-"], input=written, cwd=tmp_path, check=True)
    assert (tmp_path / name).stat().st_mtime_ns == time


NAMES = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=150)


@given(NAMES, NAMES, st.integers(-(2**62), 2**62), st.sampled_from([0, 5, 9 << 30]))
def test_tarfile_reads_the_headers_that_are_written(name, link, time, size):
    written = header(Member(name, size, mode=0o751, time=time, link=link))
    ours = next(tar_members(Cursor(iter([written]))))
    assert ours.name == name
    assert ours.link == link
    assert ours.size == size
    assert ours.time == time
    assert ours.kind == (tarfile.DIRTYPE if name.endswith("/") else tarfile.REGTYPE)
    assert ours.mode == 0o751
    with tarfile.open(fileobj=io.BytesIO(written), mode="r:") as archive:
        read = archive.next()
    assert (read.name.rstrip("/"), read.linkname, read.size) == (name.rstrip("/"), link, size)
    assert read.mtime == pytest.approx(time / 10**9, abs=1e-5)
