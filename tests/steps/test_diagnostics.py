"""Errors in the words of tools that the tests cannot run, and damaged ones."""

from types import SimpleNamespace

import pytest

from gen_ci.guard.secrets import Secrets
from gen_ci.steps.diagnostics import Diagnostics
from gen_ci.testing.junit_files import read_junit
from gen_ci.testing.log import Publisher
from rig.fuzz import fuzz

OUTPUTS = {
    "../../src/a.c:3:5: fatal error: no b.h": "src/a.c:3:5: no b.h",
    "\x1b[1msrc/a.c:3:5: \x1b[31merror: \x1b[0mbad": "src/a.c:3:5: bad",
    "/x/gen-ci-out/jobs/b/x/src/a.c:3: Error: bad opcode": "src/a.c:3: bad opcode",
    '"src/a.c", line 3: Error:  #20: no x': "src/a.c:3: #20: no x",
    '"src/a.c",3  Error[Pe020]:\n     no x\nnext': "src/a.c:3: [Pe020]: no x",
    "a.c:(.text+0x5): undefined reference to `f'": "src/a.c: undefined reference to `f'",
    "/bin/ld: b.o:src/a.c:3: multiple definition of `x'": "src/a.c:3: multiple definition of `x'",
    "/x/arm-none-eabi-ld: region `RAM' overflowed by 4": "ld: region `RAM' overflowed by 4",
    "xt-ld:src/a.c:3: syntax error": "src/a.c:3: syntax error",
    "ld.lld: error: undefined symbol: f\n>>> referenced by a.c:3 (src/a.c:3)": (
        "src/a.c:3: undefined symbol: f"
    ),
    "src/a.c:3:5: warning: an error: maybe\nld: warning: odd\ncollect2: error: ld returned 1": "",
}


def workspace_in(root):
    return SimpleNamespace(
        project=SimpleNamespace(root=root),
        root=root,
        job=SimpleNamespace(stage=SimpleNamespace(directory=".")),
        secrets=Secrets(),
        folder=SimpleNamespace(in_users_terms=str),
    )


def errors_in(path):
    diagnostics = Diagnostics(workspace_in(path.parent))
    diagnostics.read(path.read_text(errors="replace"))
    return diagnostics.findings


def faults_in_junit(path):
    return read_junit(path, path.name, Publisher(workspace_in(path.parent))).faults


@pytest.mark.parametrize(("output", "finding"), OUTPUTS.items())
def test_dialects(tmp_path, monkeypatch, output, finding):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.c").touch()
    (tmp_path / "log").write_text(f"{output}\n" * 2)
    assert "\n".join(map(str, errors_in(tmp_path / "log"))) == finding


def test_damaged_errors_are_read_in_bounded_time(tmp_path):
    inserts = [b":", b"/", b"a-", b"1", b" ", b"\n", b"\0", b"../", b"ld: ", b".o:", b"("]
    assert fuzz(errors_in, tmp_path / "log", "\n".join(OUTPUTS).encode(), inserts, 100) == {
        "refused"
    }


def test_damaged_junit_is_read_in_bounded_time(tmp_path):
    content = b'<?xml version="1.0" encoding="utf-8"?><testsuite><testcase name="a" time="1"/>'
    content += b"some text between the cases" * 9 + b"</testsuite>"
    inserts = [
        b"<a>",
        b"9",
        b"&x;",
        b'<testcase file="a" line="inf"><error>a.c:1</error></testcase>',
    ]
    assert fuzz(faults_in_junit, tmp_path / "a.xml", content, inserts, 300) == {"read", "refused"}
