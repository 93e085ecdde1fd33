"""When a test ends, and its verdict. A scripted program and clock make every moment exact.

tests/run/test_simulators.py has the same rules at work on real programs.
"""

from types import SimpleNamespace

import pytest

from gen_ci.errors import SurroundingsError
from gen_ci.matrix import tests as model
from gen_ci.testing import attempt as attempt_module
from gen_ci.testing.launch import Launch

OK = {"contains": "ok", "excludes": "oops"}
LIMIT = "still running after its time limit of 10 s"
LACKS, HOLDS = "the output lacks 'ok'", "the output holds 'oops'"
NO_LICENCE = "FLEXnet Licensing error:-8,130\n"
STARTED = 1000  # what the clock shows at first


class Program:
    """It prints `console[n]` and writes `uart[n]` in its nth second, and may exit after that."""

    def __init__(self, console, uart=None, exit_code=None):
        self._console, self._uart, self._due_code = console, uart or {}, exit_code
        self.has_uart, self.exits = uart is not None, exit_code is not None
        self.seconds, self.exit_code = 0, None

    def start(self, _command, variables, *, terminal):
        self.variables, self.terminal = variables, terminal
        return self

    def output(self):
        while self.exit_code is None:
            self.seconds += 1
            assert self.seconds < 100, "nothing stops the program"
            if self.seconds in self._uart:
                with self.uart_file.open("a") as stream:
                    stream.write(self._uart[self.seconds])
            if self.seconds >= max((*self._console, *self._uart), default=0):
                self.exit_code = self._due_code
            yield self._console.get(self.seconds, "").encode()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


@pytest.fixture
def attempt(tmp_path, monkeypatch):
    (tmp_path / "program").touch()

    def run(program, expect=OK, broken=None, cases=None, cancel_at=None, simulator=True, **keys):
        clock = SimpleNamespace(monotonic=lambda: STARTED + program.seconds)
        monkeypatch.setattr(attempt_module, "time", clock)
        monkeypatch.setattr(attempt_module, "READ_BYTES", 8)
        program.uart_file = tmp_path / "a/b/uart"
        test = model.Test.model_validate({"program": "p", "timeout": 10, "expect": expect} | keys)
        launch = Launch(
            name="t",
            test=test,
            program="program",
            args=[],
            command=["program"],
            uart="a/b/uart" if program.has_uart else None,
            exits=program.exits,
            numbers=(),
            broken=broken,
            broken_cases=cases or {},
        )
        workspace = SimpleNamespace(
            root=tmp_path,
            variables={"GITHUB_ENV": "file", "GITHUB_STEP_SUMMARY": "file", "GITHUB_SHA": "abc"},
            start=program.start,
            job=SimpleNamespace(simulator=simulator),
        )
        publisher = SimpleNamespace(
            text=str,
            case=lambda case: case,
            mark_assertion=lambda *_: None,
            log=lambda *_: "excerpt",
        )

        def is_cancelled():
            return program.seconds == cancel_at

        return attempt_module.Attempt(workspace, launch, is_cancelled).run(publisher, "t.log")

    return run


@pytest.mark.parametrize("through", ["console", "uart"])
@pytest.mark.parametrize(
    ("output", "keys", "seconds", "faults"),
    [
        ({2: "ok\n"}, {}, 3, []),
        ({2: "ok\n", 3: "oops\n"}, {}, 3, [HOLDS]),
        ({2: "ok\n", 3: "*** PANIC ***\n"}, {}, 3, ["the program crashed: *** PANIC ***"]),
        ({2: "ok\n", 3: "oops\n"}, {"watch": 0}, 2, []),
        ({2: "ok\n", 7: "oops\n"}, {"watch": 5}, 7, [HOLDS]),
        ({2: "ok\n", 8: "oops\n"}, {"watch": 5}, 7, []),
        ({2: "ok\n"}, {"watch": 1.5}, 4, []),
        ({9: "ok\n"}, {"watch": 5}, 14, []),  # the time limit does not cut the wait short
        ({2: "oops\n"}, {}, 3, [HOLDS, LACKS]),
        ({11: "ok\n"}, {}, 10, [LIMIT, LACKS]),
    ],
)
def test_a_board_that_never_exits(attempt, through, output, keys, seconds, faults):
    program = Program(output) if through == "console" else Program({}, uart=output)
    result = attempt(program, **keys)
    assert (result.seconds, result.faults, program.terminal) == (seconds, faults, True)
    assert (result.excerpt == "excerpt") == bool(faults)
    assert not program.uart_file.exists()


@pytest.mark.parametrize(
    ("output", "exit_code", "due", "faults"),
    [
        ({1: "ok\n"}, 0, 0, []),
        ({1: "ok\n", 9: "oops"}, 0, 0, [HOLDS]),
        ({1: "ok\n", 10: ""}, 0, 0, []),
        ({1: "ok\n", 11: ""}, 0, 0, [LIMIT]),
        ({1: "ok\n"}, 1, 0, ["exited with 1"]),
        ({1: "ok\n"}, 0, 3, ["exited with 0, not 3"]),
        ({1: "ok\n"}, 3, 3, []),
    ],
)
def test_a_program_that_exits_is_read_to_its_end(attempt, output, exit_code, due, faults):
    program = Program(output, exit_code=exit_code)
    assert attempt(program, OK | {"exit_code": due}).faults == faults
    assert (program.variables, program.terminal) == ({"GITHUB_SHA": "abc"}, False)


@pytest.mark.parametrize("exit_code", [0, None])
def test_a_uart_file_is_read_to_its_end(attempt, exit_code):
    program = Program({}, uart={1: f"ok\n{'.' * 100}oops"}, exit_code=exit_code)
    assert attempt(program).faults == [HOLDS]


def test_a_fault_on_the_console_ends_the_wait_for_the_uart(attempt):
    result = attempt(Program({2: "oops\n"}, uart={}))
    assert (result.seconds, result.faults) == (3, [HOLDS, LACKS])


def test_an_earlier_runs_uart_file_is_no_evidence(attempt, tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "a/b/uart").write_text("ok\n")
    assert attempt(Program({}, uart={}, exit_code=0)).faults == [LACKS]


@pytest.mark.parametrize(
    ("output", "cancel_at", "is_excused", "first_fault"),
    [
        ("no\n", None, True, LACKS),
        ("ok\n", None, False, "it passes, so remove its `broken` mark: why"),
        ("no\n", 1, False, "interrupted"),
        (NO_LICENCE, None, False, LACKS),
    ],
)
def test_a_mark_excuses_only_what_the_program_does(
    attempt, output, cancel_at, is_excused, first_fault
):
    result = attempt(Program({1: output}, exit_code=0), broken="why", cancel_at=cancel_at)
    assert result.broken == ("why" if is_excused else "")
    assert result.faults[0] == first_fault
    assert bool(result.remedies) == (output == NO_LICENCE)


def test_a_mark_does_not_excuse_a_missing_program(attempt, tmp_path):
    (tmp_path / "program").unlink()
    result = attempt(Program({}), broken="why")
    assert (result.broken, result.faults) == ("", ["there is no program program"])


def test_who_is_at_fault_when_nothing_starts(attempt):
    def refuse(*_, **__):
        raise SurroundingsError("cannot run it")

    program = Program({})
    program.start = refuse
    result = attempt(program, broken="why", simulator=False)
    assert (result.broken, result.faults) == ("", ["cannot run it"])
    with pytest.raises(SurroundingsError):
        attempt(program)


TWO_FAIL = {1: "1..3\nok 1 - a\nnot ok 2 - b\nnot ok 3 - c\n"}


@pytest.mark.parametrize(("exit_code", "passes"), [(0, True), (1, True), (2, True), (3, False)])
def test_an_exit_code_may_count_the_known_failures(attempt, exit_code, passes):
    marks = {"b": "why", "c": "why"}
    result = attempt(Program(TWO_FAIL, exit_code=exit_code), {"tap": 1}, cases=marks)
    assert result.faults == ([] if passes else ["exited with 3"])


def test_an_exit_code_is_not_excused_without_a_known_failure(attempt):
    program = Program({1: "1..1\nok 1 - a\n"}, exit_code=1)
    assert attempt(program, {"tap": 1}, cases={"b*": "why"}).faults[0] == "exited with 1"


def test_a_mark_on_the_whole_test_covers_its_cases(attempt):
    result = attempt(Program(TWO_FAIL, exit_code=1), {"tap": 1}, broken="why")
    assert [case.verdict for case in result.cases] == ["passed", "broken", "broken"]
