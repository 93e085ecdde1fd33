import textwrap

MATRIX = """
    repository: acme/fw
    toolchains: {vendor: {secrets: CODE}}
    cores: {open: {}, paid: {toolchain: vendor}, next: {disabled: no board yet}}
    stages:
      build: {cores: all, run: x}
      test: {needs: build, run: x}
"""


def test_text(write_matrix, gen_ci):
    write_matrix(MATRIX)
    assert gen_ci("plan", "--fork", "without-variables").stdout == textwrap.dedent("""\
        gate               open      runs
        └─▶ build-paid     licensed  skipped [1]
            └─▶ test-paid  licensed  skipped [1]
        drift              open      runs
        build-open         open      runs
        └─▶ test-open      open      runs
        result             open      runs         after every job

        [1] this fork has no licence set up; to run it, set the repository variables GEN_CI_LICENSED
        next is disabled: no board yet
    """)


def test_mermaid(write_matrix, gen_ci):
    write_matrix("stages: {end: {run: x}, a--b: {needs: end, run: x}}")
    assert gen_ci("plan", "--format", "mermaid").stdout == textwrap.dedent("""\
        flowchart LR
          j0("drift")
          j1("end")
          j2("a--b")
          j3("result")
          j1 --> j2
          j0 --> j3
          j2 --> j3
    """)


def test_an_event_that_the_matrix_does_not_have(write_matrix, gen_ci):
    write_matrix(MATRIX)
    result = gen_ci("plan", "--event", "reviewed-tag")
    assert result.returncode == 2
    assert "has no reviewed-tag" in result.stderr
