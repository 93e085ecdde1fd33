"""An optional stage and one with `if`, on GitHub's runner."""

HOME = "acme/firmware"
MATRIX = """
stages:
  next: {optional: true, run: 'false'}
  release: {if: "startsWith(github.ref, 'refs/tags/')", run: 'true'}
"""


def test_the_result_shows_both_and_passes(github, project):
    github.serve(HOME, project(MATRIX))
    run = github.push(HOME).run()
    assert run.results == {"drift": "success", "next": "failure", "result": "success"}
    assert "next     failed   optional: " in run.logs["result"]
    assert "its own `if` is false" in run.logs["result"]
