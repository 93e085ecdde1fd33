"""Formats, damage, and members that try to leave."""

import bz2
import gzip
import io
import lzma
import os
import random
import stat
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gen_ci.archives import unpack
from gen_ci.archives.chunks import BLOCK, peek
from gen_ci.archives.decompress import decompressed, zstd
from gen_ci.errors import SurroundingsError
from rig.archives import File, Folder, HardLink, Link, sha256, tar_bytes, tgz, zip_bytes

COMPRESSORS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": zstd.compress,
}
PACKERS = {
    **{name: lambda m, c=compress: c(tar_bytes(m)) for name, compress in COMPRESSORS.items()},
    "tar": tar_bytes,
    "zip": zip_bytes,
}
NOISE = random.Random(0).randbytes(100_000)
TREE = {
    "kit/bin/cc": File("#!/bin/sh\n", 0o755),
    "kit/bin/c++": Link("cc"),
    "kit/lib/lib é.a": NOISE,
    "kit/bin/lib": Link("../lib"),
    "kit/share/dangling": Link("/home/builder/gone"),
    "kit/empty": Folder(),
    f"kit/{'long' * 40}/name": "long",
}


@pytest.fixture
def unpacked(web, matrix, install):
    def fetch(content, digest=None):
        matrix({"archive": web.offer(content, digest)})
        return Path(install().variables["GEN_CI_TOOLCHAIN"])

    return fetch


@pytest.mark.parametrize("kind", PACKERS)
def test_files_modes_and_links_survive(unpacked, kind):
    kit = unpacked(PACKERS[kind](TREE)) / "kit"
    assert (kit / "bin/lib/lib é.a").read_bytes() == NOISE
    assert os.access(kit / "bin/c++", os.X_OK)
    assert not (kit / "lib/lib é.a").stat().st_mode & stat.S_IXUSR
    assert (kit / "bin/c++").readlink() == Path("cc")
    assert (kit / "share/dangling").readlink() == Path("/home/builder/gone")
    assert (kit / "empty").is_dir()
    assert (kit / ("long" * 40) / "name").read_text() == "long"


def test_hard_links_survive(unpacked):
    folder = unpacked(tgz({"cc": "text", "gcc": HardLink("cc")}))
    assert (folder / "gcc").samefile(folder / "cc")


@pytest.mark.parametrize("left_over", [512, 1024, 2048])
def test_what_follows_the_end_mark_is_not_unpacked(unpacked, left_over):
    """POSIX lets a tar fill its last record with whatever its buffer held before."""
    stale = tar_bytes({"cc": "an earlier version" * 50})[:left_over]
    content = tar_bytes({"cc": "the compiler"})[:2048] + stale
    assert (unpacked(gzip.compress(content)) / "cc").read_text() == "the compiler"


def test_a_link_has_no_content_whatever_size_its_header_gives(unpacked):
    link = tarfile.TarInfo("c++")
    link.type, link.linkname, link.size = tarfile.SYMTYPE, "cc", len("cc")
    folder = unpacked(link.tobuf() + tar_bytes({"cc": "", "ld": "the linker"}))
    assert sorted(each.name for each in folder.iterdir() if each.exists()) == ["c++", "cc", "ld"]


@pytest.mark.parametrize("kind", ["gzip", "zip"])
def test_set_user_id_does_not_survive(unpacked, kind):
    mode = (unpacked(PACKERS[kind]({"cc": File("", 0o6755)})) / "cc").stat().st_mode
    assert mode & 0o7100 == 0o100


@pytest.mark.parametrize("kind", COMPRESSORS)
@pytest.mark.parametrize("trailer", [b"", b"\0" * 3000, b"\x1f", b"signature" * 300_000], ids=len)
def test_several_members_and_trailing_bytes_are_ordinary(unpacked, kind, trailer):
    plain, compress = tar_bytes(TREE), COMPRESSORS[kind]
    content = compress(plain[:50_000]) + compress(b"") + compress(plain[50_000:]) + trailer
    assert (unpacked(content) / "kit/lib/lib é.a").read_bytes() == NOISE


@given(
    st.sampled_from(sorted(COMPRESSORS)),
    st.lists(st.binary(max_size=50) | st.just(b"a" * 2 * BLOCK), min_size=1, max_size=3),
    st.integers(1, 80),
)
def test_it_does_not_matter_where_chunks_end(kind, members, size):
    content = b"".join(map(COMPRESSORS[kind], members)) + b"end"
    chunks = (content[at : at + size] for at in range(0, len(content), size))
    blocks = list(decompressed(peek(chunks), chunks))
    assert b"".join(blocks) == b"".join(members)
    assert max(map(len, blocks)) <= BLOCK


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def zip_with_bzip2(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("file", content)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", [*COMPRESSORS, "zip"])
@pytest.mark.parametrize("at", [11, 50_000, -3])
def test_a_flipped_bit_installs_nothing(unpacked, cached, kind, at):
    good = PACKERS[kind](TREE)
    with pytest.raises(SurroundingsError, match=r"damaged|cut off"):
        unpacked(flipped(good, at), sha256(good))
    assert cached() == []


@pytest.mark.parametrize("padding", [0, 100, 4 << 20])
def test_the_digest_covers_what_tar_never_reads(unpacked, cached, padding):
    good = gzip.compress(tar_bytes(TREE) + bytes(padding)) + b"x" * padding
    with pytest.raises(SurroundingsError, match=f"not\n  {sha256(good)}"):
        unpacked(good + b"more", sha256(good))
    assert cached() == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (flipped(tgz(TREE), -6), "damaged"),  # the CRC
        (flipped(gzip.compress(tar_bytes(TREE) + bytes(4 << 20)), -6), "damaged"),
        (tgz(TREE)[:-8], "cut off"),  # no trailer
        *((PACKERS[kind](TREE)[:50_000], "cut off") for kind in COMPRESSORS),
        (zip_bytes(TREE)[:50_000], "damaged"),
        (flipped(zip_bytes(TREE), 50_000), "damaged"),
        (flipped(zip_with_bzip2(NOISE), 50_000), "damaged"),
        (gzip.compress(tar_bytes(TREE)[:50_000]), "cut off"),
        (gzip.compress(tar_bytes(TREE)[:1024]), "cut off"),  # between two members
        (tgz({"a": HardLink("gone")}), "'a' cannot be made"),
        (tgz({"n" * 300: "x"}), "File name too long"),
        (gzip.compress(NOISE), "not a .tgz"),
        (tgz({}), "holds no files"),
        (b"<html>Log in</html>", "not a .tgz"),
        (b"", "not a .tgz"),
        (b"7z\xbc\xaf\x27\x1c", "in the 7z format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_that_was_bad_before_it_got_its_digest(unpacked, cached, content, message):
    with pytest.raises(SurroundingsError, match=f"(?s)cannot unpack http.*{message}"):
        unpacked(content)
    assert cached() == []


# OUTSIDE stands for the absolute path of a folder beside the cache, and UP for the way to it.
UP = "../../../outside"
ESCAPES = {
    "up": [(f"{UP}/kept", "changed")],
    "down and up": [(f"a/../{UP}/new", "made")],
    "absolute": [("OUTSIDE/kept", "changed")],
    "through an absolute link": [("out", Link("OUTSIDE")), ("out/kept", "changed")],
    "through a relative link": [("out", Link(UP)), ("out/new", "made")],
    "through two links": [("out", Link(UP)), ("in", Link("out")), ("in/new", Link("x"))],
    "a new folder behind a link": [("out", Link(UP)), ("out/sub/new", Link("x"))],
    "a link behind a loop": [
        ("here", Link(".")),
        ("here/here/out", Link(UP)),
        ("out/kept", "changed"),
    ],
    "a file over a link": [("file", Link("OUTSIDE/kept")), ("file", File("changed", 0o777))],
    "a folder over a link": [("out", Link("OUTSIDE")), ("out", Folder(0o777))],
    "hard link, absolute": [("file", HardLink("OUTSIDE/kept")), ("file", "changed")],
    "hard link, up": [("file", HardLink(f"{UP}/kept"))],
    "hard link, through a link": [("out", Link(UP)), ("file", HardLink("out/kept"))],
}


def aimed_at(outside, members):
    for name, member in members:
        if isinstance(member, Link | HardLink):
            member = member._replace(target=member.target.replace("OUTSIDE", str(outside)))
        yield name.replace("OUTSIDE", str(outside)), member


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("kind", "escape"),
    [("gzip", each) for each in ESCAPES]
    + [("zip", each) for each in ESCAPES if not each.startswith("hard link")],
)
def test_no_member_writes_outside(unpacked, cached, tmp_path, kind, escape):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "kept").write_text("kept")

    def state():
        return [(each, each.stat()[:4]) for each in (outside, *outside.iterdir())]

    before = state()
    try:
        unpacked(PACKERS[kind](aimed_at(outside, ESCAPES[escape])))
    except SurroundingsError:
        assert cached() == []
    assert state() == before
    assert (outside / "kept").read_text() == "kept"


@pytest.mark.parametrize("kind", PACKERS)
def test_unpacked_size_has_a_limit(unpacked, cached, monkeypatch, kind):
    monkeypatch.setattr(unpack, "SIZE_LIMIT", 1 << 20)
    with pytest.raises(SurroundingsError, match="more than the limit"):
        unpacked(PACKERS[kind]({"zeros": bytes(2 << 20)}))
    assert cached() == []


@pytest.mark.parametrize(
    "options",
    [
        "--format=gnu .",
        "--format=posix .",
        "--format=gnu --sparse .",
        *(f"--format=posix --sparse-version={each} ." for each in ("0.0", "0.1", "1.0")),
        "--label=kit --listed-incremental=../state .",
        "--absolute-names --transform=s,^.,,S . ./bin/cc",
    ],
)
def test_it_unpacks_what_gnu_tar_packs(unpacked, tmp_path, options):
    kit = tmp_path / "kit"
    (kit / "bin").mkdir(parents=True)
    (kit / "bin/cc").write_bytes(NOISE)
    (kit / "bin/gcc").hardlink_to(kit / "bin/cc")
    (kit / ("long" * 40)).symlink_to("./" * 80 + "bin")
    with (kit / "disk é.img").open("wb") as disk:
        for piece in range(1, 70):  # too many for one block of either form of map
            disk.seek(piece << 16)
            disk.write(b"piece")
        disk.truncate(5 << 20)

    folder = unpacked(subprocess.check_output(["tar", "-cf", "-", *options.split()], cwd=kit))
    subprocess.run(["diff", "--recursive", "--no-dereference", kit, folder], check=True)
    assert (folder / "bin/gcc").samefile(folder / "bin/cc")
    assert int((folder / "bin/cc").stat().st_mtime) == int((kit / "bin/cc").stat().st_mtime)


@pytest.mark.parametrize("names", [("a", "a/b"), ("a", "a/b/c"), ("a/b", "a")])
def test_a_zip_in_which_a_name_is_both_a_file_and_a_folder(unpacked, cached, names):
    with pytest.raises(SurroundingsError, match=rf"cannot unpack .*: '{names[1]}' (clashes|would)"):
        unpacked(zip_bytes(dict.fromkeys(names, "text")))
    assert cached() == []
