import shutil
import subprocess

import pytest

STAGES = "stages: {a: {run: make}}"


@pytest.fixture
def output(write_matrix, gen_ci, tmp_path):
    write_matrix(STAGES)
    assert gen_ci().returncode == 0
    return tmp_path / ".github/workflows/demo.yml"


def files(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_stale_file_gives_a_patch_and_the_command(output, write_matrix, gen_ci, tmp_path):
    output.write_text(output.read_text().rstrip())
    before = output.read_bytes()
    write_matrix("stages: {a: {run: make, timeout: 5}}")
    result = gen_ci("--check")
    assert result.returncode == 1
    assert output.read_bytes() == before
    assert "-    timeout-minutes: 75\n+    timeout-minutes: 20\n" in result.stdout
    assert result.stderr.endswith("differs from what matrix.yaml generates; run `gen-ci`\n")
    subprocess.run(["git", "apply"], input=result.stdout, text=True, cwd=tmp_path, check=True)
    assert gen_ci("--check").returncode == 0


def test_an_edit_is_annotated_at_its_line(output, gen_ci):
    output.write_text(output.read_text().replace("name: Demo\n", "name: Mine\n"))
    result = gen_ci("--check", env={"GITHUB_ACTIONS": "true"})
    assert "::error file=.github/workflows/demo.yml,line=3::differs from" in result.stderr
    assert (gen_ci().returncode, gen_ci("--check").returncode) == (0, 0)


def test_a_missing_file(output, gen_ci):
    output.unlink()
    result = gen_ci("--check")
    assert result.returncode == 1
    assert not output.exists()
    assert "is missing; run `gen-ci`" in result.stderr


def test_crlf_passes_only_while_current(output, write_matrix, gen_ci):
    output.write_bytes(output.read_bytes().replace(b"\n", b"\r\n"))
    before = output.stat()
    assert (gen_ci("--check").returncode, gen_ci().returncode) == (0, 0)
    assert (output.stat().st_ino, output.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    write_matrix("stages: {b: {run: make}}")
    assert gen_ci("--check").returncode == 1


@pytest.mark.parametrize("change", [{"name": "Renamed"}, {"text": f"output: o/ci.yml\n{STAGES}"}])
def test_an_orphan_is_drift_and_is_removed(output, write_matrix, gen_ci, change):
    before = output.read_bytes()
    write_matrix(**{"text": STAGES} | change)
    assert gen_ci().returncode == 0
    assert not output.exists()
    output.write_bytes(before)
    result = gen_ci("--check")
    assert result.returncode == 1
    assert "--- a/.github/workflows/demo.yml\n+++ /dev/null" in result.stdout


def test_other_files_are_never_touched(output, write_matrix, gen_ci):
    shutil.copy(output, output.with_name("my-copy.yml"))
    output.with_name("hand.yml").write_bytes(b"name: \xff by hand\n")
    write_matrix(f"root: ..\n{STAGES}", "ci/second.yaml", name="Second")
    for arguments in (
        ["-f", "ci/second.yaml"],
        [],
        ["--check"],
        ["--check", "-f", "ci/second.yaml"],
    ):
        assert gen_ci(*arguments).returncode == 0
    assert files(output.parent) == ["demo.yml", "hand.yml", "my-copy.yml", "second.yml"]
    assert (
        "run: exec gen-ci -f ci/second.yaml run a\n" in output.with_name("second.yml").read_text()
    )

    before = {path: path.read_bytes() for path in output.parent.iterdir()}
    for name in ("Hand", "Second"):
        write_matrix(STAGES, name=name)
        result = gen_ci()
        assert (result.returncode, gen_ci("--check").returncode) == (2, 1)
        assert "was not generated from matrix.yaml, so it is left alone" in result.stderr
        assert {path: path.read_bytes() for path in output.parent.iterdir()} == before


def test_a_link_out_of_the_project_is_refused(write_matrix, gen_ci, tmp_path):
    write_matrix(STAGES, "project/matrix.yaml")
    (tmp_path / "project/.github").symlink_to(tmp_path)
    result = gen_ci("-f", "project/matrix.yaml")
    assert result.returncode == 2
    assert files(tmp_path) == ["project"]


@pytest.mark.parametrize(
    "obstacle", ["ulimit -f 1", "mount --bind -o ro .github .github"], ids=["full", "read-only"]
)
def test_a_failed_write_leaves_the_old_file(output, write_matrix, need, tmp_path, obstacle):
    before = output.read_bytes()
    write_matrix("stages: {b: {run: make}}")
    command = ["unshare", "--mount", "--map-root-user", "sh", "-c", f'{obstacle} && exec "$0"']
    result = subprocess.run(
        [*command, need("gen-ci")], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 3
    assert "demo.yml" in result.stderr
    assert output.read_bytes() == before
    assert files(output.parent) == ["demo.yml"]


def test_spaces_and_accents_in_paths(write_matrix, gen_ci, tmp_path):
    path = write_matrix(STAGES, "mon répertoire/ma matrice é.yaml")
    assert (gen_ci("-f", path).returncode, gen_ci("--check", "-f", path).returncode) == (0, 0)
    text = (path.parent / ".github/workflows/demo.yml").read_text()
    assert "gen-ci -f ''ma matrice é.yaml'' run a" in text
