"""Generated workflows on GitHub's own runner: verdicts, artifacts, caches and the base."""

import json
import shutil

from rig.git import commit_all, git

HOME, FORK = "acme/firmware", "someone/firmware"

TWO_STAGES = r"""
container: debian:12
stages:
  build:
    history: true
    retention: 3
    env: {GREETING: "it's $HOME: `id` # é", EVENT: "${{ github.event_name }}"}
    run: |
      mkdir out
      printf '#!/bin/sh\ncat out/greeting\n' > out/hello
      tag=$(git describe --tags --abbrev=0)
      printf '%s on %s at %s\n' "$GREETING" "$EVENT" "$tag" > out/greeting
      chmod +x out/hello
      ln -s hello out/link
    artifacts: out
  test:
    needs: build
    run:
      - test -L out/link && out/link
      - test "$(git rev-list --count HEAD) $(git tag)" = "1 "
      - test "$GITHUB_RUN_ATTEMPT" = 2
"""


def test_a_push_in_containers_and_a_rerun_of_the_job_that_failed(start_github, project):
    github = start_github(variables={"ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER": "true"})
    folder = project(TWO_STAGES)
    git(folder, "tag", "v1")
    commit_all(folder)
    github.serve(HOME, folder)
    github.storage.refuses = "build.reports".__eq__

    run = github.push(HOME).run()
    passed, failed = ("drift", "build"), ("test", "result")
    assert run.results == dict.fromkeys(passed, "success") | dict.fromkeys(failed, "failure")
    assert "\nit's $HOME: `id` # é on push at v1\n" in run.logs["test"]
    assert "did not pass: test\n" in run.logs["result"]
    assert (set(run.artifacts), "expires_at" in run.artifacts["build"]) == (
        {"build", "test.reports"},
        True,
    )

    run.run(only=failed)
    assert set(run.results.values()) == {"success"}
    assert json.loads(run.files("test.reports")["result.json"])["verdict"] == "passed"


BATCHES = f"""
triggers: {{schedule: 0 3 * * *, inputs: {{word: hello}}}}
stages:
  build:
    variants: {{opt: [O2, Os]}}
    cache: false
    env: {{WORD: "${{{{ inputs.word }}}}"}}
    run: echo "$WORD-$GEN_CI_VARIANT_OPT" > out
    artifacts: out
  test:
    needs: build
    cache: false
    run: grep hello-O2 out
  soak: # these are skipped, and make the pipeline large enough for batches
    nightly: true
    variants: {{seed: {list(range(70))}}}
    run: "false"
"""


def test_each_job_of_a_batch_gets_its_own_artifacts_and_verdict(github, project):
    github.serve(HOME, project(BATCHES))
    run = github.push(HOME).run()
    passed = dict.fromkeys(("gate", "drift", "build-O2", "build-Os", "test-O2"), "success")
    assert run.results == passed | {"test-Os": "failure", "result": "failure"}
    assert "did not pass: test-Os\n" in run.logs["result"]


def test_a_miss_and_then_a_hit_though_setup_installs_zstd(start_github, project, need):
    github = start_github(mounts={"/opt/zstd": need("zstd").resolve()})
    matrix = """
        stages:
          build:
            container: debian:12
            setup: "! command -v zstd && cp /opt/zstd /usr/bin && ln -s zstd /usr/bin/zstdmt"
            run: ccache cc -c a.c
            after: [{run: zstd --version}]
    """
    github.serve(HOME, project(matrix, {"a.c": "int a;"}))
    for hits in (0, 1):
        run = github.push(HOME).run(only=["build"])
        result = json.loads(run.files("build.reports")["result.json"])
        assert (run.results["build"], result["cache_hits"]) == ("success", hits)


def test_a_toolchains_libraries_reach_the_stages_own_steps_and_no_action(github, project):
    matrix = """
        toolchains:
          vendor: {env: {LD_LIBRARY_PATH: "$ENV{GEN_CI_ROOT}"}}
        cores: {dsp: {toolchain: vendor}}
        stages:
          build:
            cores: all
            run: touch app
            artifacts: app
            after: [{run: test "$LD_LIBRARY_PATH" = "$PWD"}]
    """
    github.serve(HOME, project(matrix, {"libstdc++.so.6": "too old", "librt.so.1": "too old"}))
    run = github.push(HOME).run(only=["build-dsp"])
    assert (run.results, set(run.artifacts)) == (
        {"build-dsp": "success"},
        {"build-dsp", "build-dsp.reports"},
    )


def test_a_forks_bump_of_a_private_submodule_with_an_ssh_address_keeps_its_limit(
    github, project, tmp_path
):
    library = tmp_path / "library"
    library.mkdir()
    commits = []
    for size in (10, 20, 9010):
        (library / "table.c").write_text(f"const char table[{size}] = {{1}};\n")
        commits.append(commit_all(library))
    matrix = """
        stages:
          build:
            container: debian:12
            submodules: [library]
            run:
              - test -z "${GEN_CI_GIT_TOKEN-}"
              - cc main.c library/table.c -o app
            artifacts: app
            compare: {size: 1KiB}
    """
    address = '[submodule "library"]\npath = library\nurl = git@github.localhost:acme/library\n'
    folder = shutil.copytree(library, tmp_path / "project/library").parent
    git(folder / "library", "checkout", "--quiet", commits[0])
    project(matrix, {"main.c": "int main(void) {}\n", ".gitmodules": address})
    git(folder, "switch", "--quiet", "--create", "bump")
    git(folder / "library", "checkout", "--quiet", commits[-1])
    commit_all(folder)
    git(folder, "switch", "--quiet", "--detach", "main")
    git(folder, "merge", "--quiet", "--no-ff", "--no-edit", "bump")
    github.serve("acme/library", library, private=True)
    github.serve(HOME, folder)

    run = github.pull_request(HOME, FORK).run(only=["build"])
    assert run.results == {"build": "failure"}
    assert "app grew by 9,0" in run.logs["build"]
