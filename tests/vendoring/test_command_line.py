"""`--version`, `--verbose`, and what lint needs of the machine."""

import subprocess
import sys
import tomllib

import pytest

from rig import REPOSITORY

# It takes away what macOS lacks, and the packages that only jobs need.
WITHOUT_LINUX = """
import os, select, signal, sys
for module, names in (
    (os, "sched_getaffinity sched_setaffinity pidfd_open O_PATH O_TMPFILE memfd_create pipe2 "
         "copy_file_range splice eventfd getxattr listxattr posix_fadvise posix_fallocate waitid"),
    (select, "epoll"),
    (signal, "SIGRTMIN SIGRTMAX SIGPWR pidfd_send_signal sigtimedwait sigwaitinfo"),
):
    for name in names.split():
        vars(module).pop(name, None)
sys.modules.update(dict.fromkeys("ctypes hyperscan isal boto3 cmake rich tree_sitter".split()))
from gen_ci.cli.main import main
sys.exit(main())
"""


def test_lint_needs_nothing_that_only_linux_has(tmp_path):
    for arguments in (["init", "executorch-cadence"], [], ["--check", "-v"], ["upgrade"]):
        subprocess.run([sys.executable, "-c", WITHOUT_LINUX, *arguments], cwd=tmp_path, check=True)


def test_version(gen_ci):
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"]
    assert gen_ci("--version").stdout == f"gen-ci {version}\n"


@pytest.mark.parametrize("words", [("-v", "plan"), ("plan", "--verbose")])
def test_verbose_shows_decisions_on_stderr(gen_ci, write_matrix, words):
    write_matrix("stages: {a: {run: make}, b: {needs: a, run: make}}")
    quiet, verbose = gen_ci("plan"), gen_ci(*words)
    assert (verbose.stdout, quiet.stderr) == (quiet.stdout, "")
    assert "[pipeline] b needs a, and uses the tools of PATH\n" in verbose.stderr


def test_a_failed_jobs_summary_says_how_to_repeat_it(gen_ci, write_matrix, tmp_path):
    write_matrix("stages: {a: {run: 'true'}, b: {needs: a, run: 'false'}, c: {run: 'true'}}")
    assert gen_ci("run", env={"GITHUB_STEP_SUMMARY": tmp_path / "summary"}).returncode == 1
    summary = (tmp_path / "summary").read_text()
    assert summary.count("To repeat it") == 1
    assert "\ngen-ci run b\n" in summary
