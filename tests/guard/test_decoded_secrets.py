"""A secret that is stored in base64 or hex is as secret once a script has decoded it."""

import base64
import gzip
import io
import random
import tarfile

import pytest

from gen_ci.guard.check import Guard, LeakError
from gen_ci.guard.secrets import Secrets
from gen_ci.toolchain.provide import Installation

CHANCE = random.Random(1)
KEY, CERTIFICATE = CHANCE.randbytes(600), CHANCE.randbytes(600)
PASSWORD = b"wifi-0123456789-abcdefghij"


def pem(label, data):
    return b"-----BEGIN %b-----\n%b-----END %b-----\n" % (label, base64.encodebytes(data), label)


def tar(content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo("key")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def holding(secret):
    secrets = Secrets()
    secrets.add("the secret", secret.decode(), "KEY")
    return secrets


def leaks(secret, content):
    try:
        Guard(holding(secret), Installation()).check_content(iter([content]), len(content))
    except LeakError as error:
        return "would carry the secret" in str(error)
    return False


ENCODINGS = {
    "base64": base64.b64encode,
    "wrapped": base64.encodebytes,
    "for a URL": lambda data: base64.urlsafe_b64encode(data).rstrip(b"="),
    "twice": lambda data: base64.b64encode(base64.b64encode(data)),
    "hex": lambda data: data.hex().encode(),
    "0x": lambda data: b"0x" + base64.b16encode(data),
    "a .tgz": lambda data: base64.b64encode(gzip.compress(tar(data))),
}


@pytest.mark.parametrize("encoded", ENCODINGS.values(), ids=ENCODINGS)
@pytest.mark.parametrize(
    "content",
    [PASSWORD, KEY, KEY[:16], pem(b"PRIVATE KEY", KEY)],
    ids=["text", "RSA", "AES", "PEM"],
)
def test_it_is_found_in_a_file(encoded, content):
    assert leaks(encoded(content), bytes(100) + content + bytes(100))
    assert not leaks(encoded(content), bytes(100) + CERTIFICATE)


def test_a_private_key_is_found_without_its_armour_and_its_certificate_is_not():
    secret = pem(b"EC PRIVATE KEY", KEY) + pem(b"CERTIFICATE", CERTIFICATE)
    assert leaks(secret, KEY)
    assert not leaks(secret, CERTIFICATE)


def test_the_public_part_of_a_key_is_no_secret():
    public = KEY[56:121]
    assert not leaks(base64.b64encode(KEY[:121]), public)


def test_a_key_of_zeros_is_not_found_in_every_program():
    assert not leaks(b"00" * 32, bytes(1000))


def test_decoded_text_is_masked():
    assert holding(base64.b64encode(PASSWORD)).mask(f"a {PASSWORD.decode()} b") == "a *** b"


def test_a_key_that_is_padded_as_erased_flash_is_found():
    """As a partition of keys is: 64 bytes and a checksum, in a sector of 0xFF."""
    partition = random.Random(1).randbytes(68).ljust(4096, b"\xff")
    assert leaks(base64.b64encode(partition), partition)


def test_a_key_of_eight_bytes_is_found():
    key = bytes.fromhex("9f86d081884c7d65")
    assert leaks(key.hex().encode(), bytes(100) + key + bytes(100))
