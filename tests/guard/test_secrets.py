"""Which parts of a secret are masked in logs, and which give it away in a file."""

import pytest

from gen_ci.guard.secrets import Secrets

LONG = "a-line-of-16-ch."


def holding(*texts, name=""):
    secrets = Secrets()
    for text in texts:
        secrets.add("the secret", text, name)
    return secrets


@pytest.mark.parametrize(
    ("secret", "text", "masked"),
    [
        ("ab", "<ab>", "<***>"),
        ("abc\n wxyz \r\nlonger", "abc wxyz longer", "abc *** ***"),
        ("first\0second", "second first", "*** ***"),
        ("part\npart of it", "part of it, part", "***, ***"),
        (" \n", "a b\n", "a b\n"),
    ],
)
def test_masking(secret, text, masked):
    assert holding(secret).mask(text) == masked


@pytest.mark.parametrize(
    ("cuts", "masked"),
    [
        ({}, "123456\nmiddle\n123456"),
        ({"cut_before": True}, "***56\nmiddle\n123456"),
        ({"cut_after": True}, "123456\nmiddle\n12***"),
    ],
)
def test_a_cut_hides_as_much_as_the_longest_secret(cuts, masked):
    text = "123456\nmiddle\n123456"
    assert holding("wxyz", "ab").mask(text, **cuts) == masked
    assert Secrets().mask(text, **cuts) == text


def test_a_secret_that_is_added_after_many_others_is_masked_too():
    secrets = holding(*(f"<{number:03}>" for number in range(40)))
    assert secrets.mask("<007> late") == "*** late"
    secrets.add("another", "late")
    assert secrets.mask("<007> late") == "*** ***"


@pytest.mark.parametrize(
    ("secret", "name", "telling"),
    [
        (f"{LONG}\n{LONG[1:]}\n{LONG}!", "", [LONG, f"{LONG}!"]),
        (f"# a comment of some length\n-----BEGIN KEY-----\n{LONG}", "KEY", [LONG]),
        ("p4ss-w0r", "KEY", ["p4ss-w0r"]),
        ("p4ss-w0rd", "KEY", ["p4ss-w0rd"]),
        ("p4ss!w0\nother", "KEY", ["KEY=p4ss!w0"]),
        ("p4ss-w0", "", []),
        ("a" * 15, "KEY", ["KEY=" + "a" * 15]),
        ("a" * 16, "KEY", ["a" * 16]),
        ("", "KEY", []),
        ("x" + "y" * 256, "", ["y" * 256]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_gives_a_secret_away(secret, name, telling):
    assert holding(secret, name=name).telling() == {each.encode(): "the secret" for each in telling}
