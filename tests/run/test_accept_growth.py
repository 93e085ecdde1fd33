"""The trailer `Accept-Growth`, and the summary that shows its reason."""

import pytest

from rig.git import commit_all, git

PROGRAM = "char table[%d] = {1}; int main(void) { return 0; }"
MATRIX = "stages: {build: {run: cc t.c -o app, artifacts: app, compare: {%s}}}"
TRAILER = "Accept-Growth: the *new* font"


@pytest.fixture
def grow(write, write_matrix, tmp_path):
    """grow(matrix, *messages) makes a branch with these commits, the first of which grows."""

    def call(matrix, *messages):
        write_matrix(matrix)
        write("t.c", PROGRAM % 16)
        commit_all(tmp_path)
        git(tmp_path, "switch", "--quiet", "--create", "topic")
        write("t.c", PROGRAM % 9016)
        for message in messages:
            git(tmp_path, "commit", "--quiet", "--all", "--allow-empty", f"-mGrow\n\n{message}")

    return call


def test_it_turns_a_broken_limit_into_a_report(grow, gen_ci, tmp_path):
    grow(MATRIX % "size: 64", TRAILER)
    result = gen_ci("run", "--against", "main")
    assert result.returncode == 0, result.stderr
    assert "over the limit of 64" in result.stdout
    assert "The growth of build is accepted: the *new* font" in result.stdout
    summary = (tmp_path / "gen-ci-out/reports/build/summary.md").read_text()
    assert "+9,000" in summary
    assert "the &#42;new&#42; font" in summary


@pytest.mark.parametrize("messages", [(TRAILER, "More"), ("Accept-Growth:",)])
def test_only_a_reason_on_the_newest_commit_counts(grow, gen_ci, messages):
    grow(MATRIX % "size: 64", *messages)
    assert "the limit is 64" in gen_ci("run", "--against", "main").stderr


def test_the_bases_own_trailer_does_not_count(grow, gen_ci, write):
    grow(MATRIX % "size: 64", TRAILER)
    write("t.c", PROGRAM % 20_000)
    assert "the limit is 64" in gen_ci("run", "--against", "HEAD").stderr


def test_a_limit_with_nothing_to_hold_still_fails(grow, gen_ci):
    grow(MATRIX % "size: 64, cycles: 1%", TRAILER)
    result = gen_ci("run", "--against", "main")
    assert result.returncode == 1
    assert "nothing to hold" in result.stderr


def test_an_image_that_does_not_fit_still_fails(grow, gen_ci):
    core = "cores: {c: {memory: {all: {origin: 0, size: 20KiB}}}}\n"
    grow(core + (MATRIX % "size: 64").replace("run:", "cores: c, run:"), TRAILER)
    result = gen_ci("run", "--against", "main")
    assert result.returncode == 1
    assert "does not hold app" in result.stderr


@pytest.mark.parametrize(("own", "of_merge", "code"), [(TRAILER, "", 0), ("", TRAILER, 1)])
def test_the_workflow_reads_the_pull_requests_commit(
    grow, gen_ci, tmp_path, marks, own, of_merge, code
):
    grow(MATRIX % "size: 64", own)
    git(tmp_path, "switch", "--quiet", "main")
    git(tmp_path, "merge", "--quiet", "--no-ff", f"-mMerge\n\n{of_merge}", "topic")
    job = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "pull_request", "RUNNER_TEMP": marks}
    assert gen_ci("run", "build", env=job).returncode == code


def test_a_summary_holds_no_secret_even_in_markdowns_escapes(run, write, tmp_path):
    write("t", '#!/bin/sh\necho "1..1"; echo "not ok 1 - $(printf k3y_%s w1th_marks_0123)"')
    matrix = "stages: {s: {secrets: KEY, tests: {t: {program: t, expect: {tap: 1}}}}}"
    assert run(matrix, env={"KEY": "k3y_w1th_marks_0123"}).returncode == 1
    summary = (tmp_path / "gen-ci-out/reports/s/summary.md").read_text()
    assert "s failed" in summary
    assert "w1th" not in summary
