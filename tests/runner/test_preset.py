"""What the Cadence preset's stages promise about the sweep."""

from gen_ci.changes.ignore import ignore_lists, ignored, patterns_of
from gen_ci.executorch import hooks
from gen_ci.pipeline.project import load
from rig import REPOSITORY


def test_each_job_may_read_the_checkouts_own_tests():
    """A job fails if it reads a file that it ignores, and a change to that file skips the job."""
    project = load(REPOSITORY / "matrix.yaml", hooks)
    recipe, model = "backends/cadence/sweep/own.py", "backends/cadence/sweep/nnlib/abs.cpp"
    for job, file in ("export", recipe), ("host-build-hifi_host", model):
        assert not ignored(patterns_of(ignore_lists(project, project.jobs[job])), [file])
