"""The guard at the edges of its limits and chunks, and the exact words of its refusals."""

import gzip
import json
from xml.etree import ElementTree

import pytest

from gen_ci.archives.decompress import zstd
from gen_ci.errors import FailureError
from gen_ci.guard import check as guard_module
from gen_ci.guard.check import Guard, LeakError
from gen_ci.guard.secrets import LONGEST_PIECE, Secrets
from gen_ci.toolchain.provide import Installation
from rig.archives import tar_bytes, tgz

SECRET = 'a "quoted" <secret> é\\'
PRIVATE = "which belongs to the toolchain or its licence"


def guard_of(secret="", **places):
    secrets = Secrets()
    secrets.add("the secret", secret)
    return Guard(secrets, Installation(**places))


def refusal(guard, *chunks):
    try:
        guard.check_content(iter(chunks), sum(map(len, chunks)))
    except LeakError as error:
        return str(error)
    return None


@pytest.fixture
def kit(tmp_path):
    (folder := tmp_path / "kit").mkdir()
    for size in (63, 64, 65):
        (folder / str(size)).write_bytes(b"k" * size)
    return folder


def test_a_secret_is_found_wherever_the_chunks_part():
    secret = b"<" + b"s" * (LONGEST_PIECE - 2) + b">"
    guard, content = guard_of(secret.decode()), b"." * 1000 + secret + b"." * 1000
    for cut in (1001, 1100, 1000 + len(secret) - 1):
        assert refusal(guard, content[:cut], content[cut:]) == "would carry the secret"
    assert refusal(guard, *(bytes([byte]) for byte in content)) == "would carry the secret"


def test_a_refusal_names_the_innermost_member_first():
    content = tgz({"outer.tgz": tgz({"inner.gz": gzip.compress(SECRET.encode() * 9)})})
    assert refusal(guard_of(SECRET), content[:20], content[20:]) == (
        "would carry the secret in inner.gz in outer.tgz"
    )


@pytest.mark.parametrize(("size", "is_copy"), [(63, False), (64, True), (65, True), (66, False)])
def test_the_smallest_file_that_counts_as_a_copy(kit, size, is_copy):
    guard, content = guard_of(private=[kit]), b"k" * size
    expected = f"would carry a copy of {kit}/{size}, {PRIVATE}" if is_copy else None
    assert refusal(guard, content[:9], content[9:]) == expected
    assert refusal(guard, gzip.compress(content)) == expected
    assert refusal(guard, b"x" * size) is None
    assert refusal(guard_of(private=[kit], public=[kit]), content) is None


def test_a_path_in_the_toolchain_is_refused_and_its_neighbour_is_not(kit, tmp_path):
    guard = guard_of(private=[kit])
    (link := tmp_path / "link").symlink_to(kit)
    for path, text in ((kit, ""), (kit / "63", ""), (link, "kit"), (link / "63", "")):
        with pytest.raises(LeakError, match=f"^would carry {kit}(/63)?, {PRIVATE}$"):
            guard.check_entry("name", str(path), text)
    guard.check_entry("name", f"{kit}ten")


def test_a_secret_in_a_name_or_a_link_is_refused_and_masked(tmp_path):
    (tmp_path / SECRET).symlink_to("harmless")
    with pytest.raises(FailureError) as caught:
        guard_of(SECRET).check_folder(tmp_path)
    assert str(caught.value) == (
        f"the cached file {tmp_path.name}/*** would carry the secret; "
        "anyone who can read the repository could download it"
    )
    with pytest.raises(LeakError):
        guard_of(SECRET).check_entry("harmless", str(tmp_path / "link"), SECRET)


@pytest.mark.parametrize(("count", "passes"), [(3, True), (4, False), (9, False)])
def test_the_limit_on_members_holds_for_each_file(monkeypatch, count, passes):
    monkeypatch.setattr(guard_module, "MEMBER_LIMIT", 3)
    guard, content = guard_of(SECRET), tar_bytes({str(name): "x" for name in range(count)})
    assert [refusal(guard, content) is None for _ in range(2)] == [passes] * 2


@pytest.mark.parametrize(("size", "passes"), [(1000, True), (1001, False), (2000, False)])
def test_the_limit_on_size_counts_only_what_is_packed(monkeypatch, size, passes):
    monkeypatch.setattr(guard_module, "SIZE_LIMIT", 1000)
    guard = guard_of(SECRET)
    assert (refusal(guard, gzip.compress(b"x" * size)) is None) == passes
    assert refusal(guard, b"x" * size) is None


def test_the_limit_on_size_is_named(monkeypatch):
    monkeypatch.setattr(guard_module, "SIZE_LIMIT", 1 << 30)
    compressor = zstd.ZstdCompressor(level=1)
    content = b"".join(compressor.compress(bytes(1 << 20)) for _ in range(1025))
    assert refusal(guard_of(SECRET), content + compressor.flush()).endswith("limit of 1 GiB")


def test_the_limits_are_the_documented_ones():
    limits = guard_module.DEPTH_LIMIT, guard_module.SIZE_LIMIT, guard_module.MEMBER_LIMIT
    assert limits == (8, 16 * 1024**3, 1_000_000)


@pytest.mark.parametrize("secret", ["", SECRET])
def test_the_guard_takes_every_chunk(secret):
    chunks = iter([gzip.compress(b"x"), bytes(600), bytes(600)])
    guard_of(secret).check_content(chunks, 1221)
    assert list(chunks) == []


def test_a_report_says_why_it_was_removed_and_a_link_to_itself_ends(tmp_path):
    (reports := tmp_path / "reports").mkdir()
    (reports / "again").symlink_to(".")
    assert guard_of(SECRET).clear_reports(reports) == []
    (reports / "again").unlink()
    (reports / "log").write_text(SECRET, encoding="utf-8")
    assert guard_of().clear_reports(reports) == []
    assert guard_of(SECRET).clear_reports(reports) == [
        "the report reports/log was removed, since it would carry the secret"
    ]


@pytest.mark.parametrize("secret", [SECRET, 'it\'s <a> "secret" too'])
def test_a_secret_is_redacted_as_json_and_xml_write_it(tmp_path, secret):
    guard, file = guard_of(f"{secret}\n{secret} and more"), tmp_path / "report"
    guard.redact(file)
    assert not file.exists()

    file.write_text(json.dumps([f"({secret} and more)"], ensure_ascii=False), encoding="utf-8")
    guard.redact(file)
    assert json.loads(file.read_text()) == ["(***)"]

    element = ElementTree.Element("failure", message=secret)
    element.text = secret
    ElementTree.ElementTree(element).write(file, encoding="utf-8")
    guard.redact(file)
    assert file.read_text() == '<failure message="***">***</failure>'
