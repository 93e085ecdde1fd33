"""Secrets that a tool has escaped or put into firmware, and what a laptop must keep apart."""

import base64
import gzip
import json
import lzma
import os
import shlex
import struct
import subprocess
import zlib
from html import escape
from urllib.parse import quote_plus

import pytest

from gen_ci.guard.check import Guard, LeakError
from gen_ci.guard.secrets import Secrets
from gen_ci.toolchain.provide import Installation

KEY = "wifi-0123456789-abcdefghij"
AWKWARD = """{"pass": 'w0rd <&> $HOME/é\\\t:77aa'}"""
ESCAPES = {
    "json": json.dumps,
    "json of Go": lambda text: json.dumps(text).replace("<", "\\u003c"),
    "json of PHP": lambda text: json.dumps(text, ensure_ascii=False).replace("/", "\\/"),
    "xml": escape,
    "url": quote_plus,
    "shell": shlex.quote,
    "python": lambda text: repr(text.encode()),
    "ninja": lambda text: text.replace("$", "$$").replace(" ", "$ ").replace(":", "$:"),
    "a command in json": lambda text: json.dumps(shlex.quote(text)),
    "json in xml": lambda text: escape(json.dumps(text)),
    "printf %q": lambda text: subprocess.check_output(
        ["bash", "-c", 'printf %q "$0"', text], text=True
    ),
}


def holding(secret):
    secrets = Secrets()
    secrets.add("the secret", secret, "KEY")
    return secrets


def leaks(secret, content, step=1 << 18):
    chunks = (content[at : at + step] for at in range(0, len(content), step))
    try:
        Guard(holding(secret), Installation()).check_content(chunks, len(content))
    except LeakError as error:
        return "would carry the secret" in str(error)
    return False


@pytest.mark.parametrize("escaped", ESCAPES.values(), ids=ESCAPES)
def test_an_escaped_secret_is_found_and_masked(escaped):
    text = f"before {escaped(AWKWARD)} after"
    assert leaks(AWKWARD, text.encode(), step=7)
    assert not leaks(AWKWARD.replace("<&>", "<>"), text.encode())
    masked = holding(AWKWARD).mask(text)
    assert "w0rd" not in masked
    assert "77aa" not in masked


@pytest.mark.parametrize("user", ["a:", "ab:", "abc:"])
def test_a_secret_in_base64_is_found_and_masked(user):
    header = base64.b64encode(f"{user}{KEY}".encode())
    assert leaks(KEY, header)
    assert header.decode()[8:-4] not in holding(KEY).mask(header.decode())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("secret", [KEY, AWKWARD])
def test_a_secret_in_utf16_is_found(secret, encoding):
    assert leaks(secret, f"a {secret} b".encode(encoding), step=7)
    assert not leaks(secret, f"a {secret[:-2]} b".encode(encoding))


def test_a_secret_in_utf16_is_masked():
    assert "0123456789" not in holding(KEY).mask(KEY.encode("utf-16-le").decode()).replace("\0", "")


WRAPPINGS = {
    "base64": lambda rows: "\n".join(rows),
    "mail": lambda rows: "\r\n".join(rows),
    "yaml": lambda rows: "key: |\n" + "".join(f"      {row}\n" for row in rows),
    "c": lambda rows: "".join(f'  "{row}\\n"\n' for row in rows),
    "json": lambda rows: json.dumps("\r\n".join(rows)),
    "xml": lambda rows: "&#10;".join(rows),
}


def rows_of_base64(text):
    return base64.encodebytes(text.encode()).decode().split()


@pytest.mark.parametrize("wrapped", WRAPPINGS.values(), ids=WRAPPINGS)
@pytest.mark.parametrize("before", [40, 41, 42])
def test_a_secret_in_wrapped_base64_is_found(wrapped, before):
    rows = rows_of_base64("." * (570 + before) + KEY)
    assert not any(leaks(KEY, row.encode()) for row in rows[-2:])
    for step in 7, 1 << 18:
        assert leaks(KEY, wrapped(rows).encode(), step)
    assert not leaks(KEY + "!", wrapped(rows).encode())


@pytest.mark.parametrize("width", [9, 16, 64])
def test_wrapped_base64_is_found_in_a_binary_file_wherever_its_rows_break(width):
    for before in range(width):
        encoded = base64.b64encode(b"." * before + KEY.encode())
        rows = [encoded[at : at + width] for at in range(0, len(encoded), width)]
        assert leaks(KEY, bytes(100) + b"\n".join(rows))


def test_only_base64_is_put_together_from_several_lines():
    assert not leaks("12345678", b"1\n2\n3\n4\n5\n6\n7\n8\n")


def test_each_row_of_a_secret_in_wrapped_base64_is_masked():
    token = "".join(f"{KEY}{number}" for number in range(5))
    secrets, others = holding(token), rows_of_base64("harmless " * 20)
    assert [secrets.mask(row).rstrip("=") for row in rows_of_base64(f"{token}\n")] == ["***"] * 3
    assert [secrets.mask(row) for row in others] == others


@pytest.mark.parametrize("step", [1, 1 << 18])
@pytest.mark.parametrize("comma", [", ", ","])
@pytest.mark.parametrize("element", ["{:#04x}", "{:#x}u", "{}", "{:3}U"])
def test_a_secret_in_an_array_of_bytes_is_found(element, comma, step):
    rows = (comma.join(map(element.format, row.encode())) for row in (KEY[:12], KEY[12:]))
    source = "// a licence\n" * 50 + "char key[] = {\n  " + ",\n  ".join(rows) + "\n};\n"
    assert leaks(KEY, source.encode(), step)
    assert not leaks(KEY + "!", source.encode(), step)


def test_compressed_data_in_an_array_of_signed_bytes_is_searched():
    signed = memoryview(gzip.compress(KEY.encode() * 9)).cast("b").tolist()
    assert leaks(KEY, json.dumps(signed, indent=4).encode())


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
@pytest.mark.parametrize("start", [b"boot", b"\x7fELF"])
def test_compressed_data_inside_an_image_is_searched(start, compress):
    chance = b"\x1f\x8b\x08\0" + b"\xff" * 99
    image = start.ljust(999) + compress(b"other") + chance + compress(KEY.encode() * 9) + chance
    assert KEY.encode() * 2 not in image
    assert leaks(KEY * 2, image, step=100)
    assert not leaks(KEY + "!", image)


def test_a_row_of_backslashes_is_searched_quickly():
    assert not leaks("ab" + "\\ " * 30 + "cd", b"cd ab" + b"\\" * 100_000)


def test_masks_that_come_between_lines_all_hold():
    secrets = Secrets()
    for number in range(300):
        secrets.add("a mask", f"token {number} x")
        assert secrets.mask(f"token {number // 2} x, token {number + 1} x").startswith("***, token")


@pytest.mark.parametrize(
    "convert",
    [
        "objcopy -O ihex a.o out",
        "objcopy -O srec a.o out",
        "objcopy -O srec --srec-forceS3 --srec-len=5 a.o out",
        "objcopy -O verilog a.o out",
        "objcopy -O ihex a.o a.hex && (echo '; made today'; cat a.hex) | gzip > out",
        *(
            f"objcopy -R .rodata --compress-debug-sections={kind} -O elf{bits} a.o out"
            for kind in ("zlib", "zlib-gnu", "zstd")
            for bits in ("32-x86-64", "64-x86-64")
        ),
    ],
)
def test_a_secret_in_firmware_is_found(tmp_path, convert):
    text = f'.ascii "{"." * 65530}{KEY * 3}"'
    (tmp_path / "a.s").write_text(f".section .rodata\n{text}\n.section .debug_macro\n{text}\n")
    subprocess.run(f"as a.s -o a.o && {convert}", shell=True, cwd=tmp_path, check=True)
    content = (tmp_path / "out").read_bytes()
    assert KEY.encode() * 3 not in content
    assert leaks(KEY * 3, content, step=1001)
    assert not leaks(KEY + "!", content)


def test_a_section_that_is_cut_off_hides_no_later_one(tmp_path):
    for name, text in ("cut", b"harmless"), ("whole", KEY.encode() * 9):
        (tmp_path / name).write_bytes(b"ZLIB" + bytes(8) + zlib.compress(text))
    source = '.section .a\n.incbin "cut", 0, 16\n.section .b\n.incbin "whole"\n'
    subprocess.run(["as"], input=source, text=True, cwd=tmp_path, check=True)
    assert leaks(KEY * 2, (tmp_path / "a.out").read_bytes())


def test_a_secret_across_two_uf2_blocks_is_found():
    image = (b"." * 250 + KEY.encode()).ljust(512)
    header = b"UF2\nWQ\x5d\x9e" + struct.pack("<6I", 0, 0, 256, 0, 2, 0)
    assert leaks(KEY, b"".join((header + image[at : at + 256]).ljust(512) for at in (0, 256)))


@pytest.mark.parametrize("start", [b"\x7fELF", b"\x7fELF\2\1", b"\x7fELF\1\2", b":0000000000"])
def test_damaged_firmware_is_searched_as_it_is(start):
    assert not leaks(KEY, start + b"\xff" * 200)
    assert leaks(KEY, start + b"\xff" * 200 + KEY.encode())


@pytest.mark.parametrize(("file", "exit_code"), [("bin/vcc", 1), ("lib/cc1", 1), ("notes", 0)])
def test_a_licensed_compiler_on_path_is_private(gen_ci, write_matrix, tmp_path, file, exit_code):
    kit = tmp_path / "kit"
    for name in ("bin/vcc", "lib/cc1", "notes"):
        (kit / name).parent.mkdir(parents=True, exist_ok=True)
        (kit / name).write_text(name * 100)
        (kit / name).chmod(0o755)
    write_matrix(
        "toolchains: {t: {license: {secret: LICENCE}}}\ncores: {c: {toolchain: t}}\nstages:\n"
        f"  b: {{cores: all, run: cp {kit / file} out, artifacts: out}}\n",
        "app/matrix.yaml",
    )
    env = {"LICENCE": KEY, "PATH": f"{kit}/bin:{os.environ['PATH']}"}
    done = gen_ci("run", cwd=tmp_path / "app", env=env)
    assert done.returncode == exit_code


def test_a_stage_does_not_see_the_secrets_in_anothers_env(gen_ci, write_matrix):
    write_matrix(
        "stages:\n  a: {env: {TOKEN: '${{ secrets.DEPLOY }}'}, run: 'test -n \"$TOKEN\"'}\n"
        "  b: {run: 'test -z \"$TOKEN$DEPLOY\"'}\n"
    )
    assert gen_ci("run", env={"TOKEN": KEY, "DEPLOY": KEY}).returncode == 0


def test_a_private_key_stays_private_in_the_artifacts(gen_ci, write_matrix, tmp_path):
    (tmp_path / "key.pem").write_text(KEY)
    (tmp_path / "key.pem").chmod(0o600)
    write_matrix("stages:\n  b: {run: 'true', artifacts: key.pem}\n")
    assert gen_ci("run").returncode == 0
    assert (tmp_path / "gen-ci-out/artifacts/b.tar").stat().st_mode & 0o077 == 0
