"""A pull request that affects one entry of each batch, on GitHub's own runner."""

from rig.git import commit_all, git

HOME = "acme/firmware"
BOARDS = f"""
triggers: {{schedule: 0 3 * * *}}
stages:
  build:
    ignore: ["*.board"]
    variants: {{board: {{a: {{ignore: "!a.board"}}, b: {{ignore: "!b.board"}}}}}}
    cache: false
    run: sh build.sh
    artifacts: out
  test: {{needs: build, ignore: "*.board", cache: false, run: git status && grep new out}}
  soak: {{nightly: true, variants: {{seed: {list(range(70))}}}, run: "false"}}
"""


def test_only_the_changed_board_is_built_and_tested(github, project):
    files = {"a.board": "old", "b.board": "old", "build.sh": "cp $GEN_CI_VARIANT_BOARD.board out"}
    folder = project(BOARDS, files)
    git(folder, "switch", "--quiet", "--create", "change")
    (folder / "b.board").write_text("new")
    commit_all(folder)
    git(folder, "switch", "--quiet", "--detach", "main")
    git(folder, "merge", "--quiet", "--no-ff", "--no-edit", "change")
    github.serve(HOME, folder)
    run = github.pull_request(HOME, HOME).run()
    assert run.results == dict.fromkeys(("gate", "drift", "build-b", "test-b", "result"), "success")
