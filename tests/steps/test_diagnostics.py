"""Errors in the words of tools that the tests cannot run, and damaged ones."""

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from gen_ci.guard.secrets import Secrets
from gen_ci.steps.diagnostics import Diagnostics
from gen_ci.testing.junit_report import read_junit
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
    "ld.lld-14: error: no f\n>>> referenced by a.c:3": "src/a.c:3: no f",
    "ld.lld-14: error: src/a.c:1: unknown directive: x": "src/a.c:1: unknown directive: x",
    "  = note: rust-lld: error: undefined symbol: f": "ld: undefined symbol: f",
    "error[E0425]: no `f`\n --> src/a.c:3:2\n\nerror: aborting": "src/a.c:3:2: no `f`",
    "warning: unused\n --> src/a.c:3:2": "",
    "a.axf: Error: L6218E: Undefined symbol f": "ld: L6218E: Undefined symbol f",
    "..\\src\\a.c(3): error: no x": "src/a.c:3: no x",
    "a.c:3: error 20: Undefined identifier 'x'": "src/a.c:3: Undefined identifier 'x'",
    "a.c:4: syntax error: token -> 'b'": "src/a.c:4: syntax error: token -> 'b'",
    "?ASlink-Warning-Undefined Global '_f'": "ld: Undefined Global '_f'",
    "t: a.c:2: f: Assertion `x' failed.": "src/a.c:2: t: a.c:2: f: Assertion `x' failed.",
    "Assertion failed: x (a.c: f: 2)": "src/a.c:2: Assertion failed: x (a.c: f: 2)",
    "In file included from a.c:1:\n/s.h:2:1: error: x\n/t.c:4:1: error: y": (
        "src/a.c:1: /s.h:2:1: x\n/t.c:4:1: y"
    ),
    "src/a.c:3:5: warning: an error: maybe\nld: warning: odd\ncollect2: error: ld returned 1": "",
}


def workspace_in(root):
    return SimpleNamespace(
        changed_lines={},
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


def marks_of(script, root):
    done = subprocess.run(
        script,
        shell=True,
        cwd=root,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    (root / "log").write_text(done.stdout)
    return [(each.file, each.line) for each in errors_in(root / "log") if Path(each.file).is_file()]


@pytest.mark.parametrize(
    ("script", "marks"),
    [
        ("make -C boot", [("boot/main.c", 1)]),
        ("make -s -C boot", [("boot/main.c", 1)]),
        ("cd boot && cc -c main.c", [("boot/main.c", 1)]),
        ("make -C boot CFLAGS=-fno-diagnostics-show-caret", [("boot/main.c", 1)]),
        ("cd boot && cc -c main.c -fno-diagnostics-show-caret", []),
        ("cc -c main.c", [("main.c", 1)]),
        ("make -C ../sdk", []),
        ("cc -I$PWD/../sdk -c uses.c", [("uses.c", 3), ("uses.c", 4)]),
    ],
)
def test_an_error_marks_the_guilty_file_or_none(tmp_path, monkeypatch, script, marks):
    files = {
        "app/main.c": "int a = first;\n",
        "app/boot/main.c": "int b = second;\n",
        "app/boot/Makefile": "main.o:\n",
        "app/uses.c": '#include "sdk.h"\n\nNEED(0);\nNEED(0);\n',
        "sdk/sdk.h": '#define NEED(x) _Static_assert(x, "no")\n',
        "sdk/main.c": "int c = third;\n",
        "sdk/Makefile": "main.o:\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path / "app")
    assert marks_of(script, tmp_path / "app") == marks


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


def test_a_failed_assertion_is_marked_on_its_line(gen_ci, write_matrix, tmp_path):
    (tmp_path / "t.c").write_text("#include <assert.h>\nint main(void) {\n  assert(0);\n}\n")
    write_matrix(
        "stages:\n  b: {run: cc t.c -o t, tests: {t: {program: t, expect: {exit_code: 0}}}}\n"
    )
    assert gen_ci("run").returncode == 1
    result = json.loads((tmp_path / "gen-ci-out/reports/b/result.json").read_text())
    assert [(case["file"], case["line"]) for case in result["tests"][0]["cases"]] == [("t.c", 3)]
