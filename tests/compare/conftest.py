import pytest

from gen_ci.compare.limits import compare
from gen_ci.matrix.compare import Compare
from gen_ci.results import model
from gen_ci.results.comparison import Comparison
from gen_ci.results.images import ImageResult, RegionResult, SectionResult
from gen_ci.results.profile import JobProfile


class Results:
    """Makes the results that jobs would give."""

    @staticmethod
    def image(name="app", core="dsp", symbols=(), **regions):
        return ImageResult(
            name=name,
            core=core,
            regions=[
                RegionResult(name=key, size=10_000, used=used, reserved=0, over=0)
                for key, used in regions.items()
            ],
            sections=[SectionResult(name=f".{k}", address=0, size=v) for k, v in regions.items()],
            symbols=dict(symbols),
            faults=[],
        )

    @staticmethod
    def test(costs, name="add", **fields):
        fields = {"cost_unit": "instructions", **fields}
        return model.TestResult(name=name, seconds=0, costs=costs, **fields)

    @staticmethod
    def job(parts, job="job"):
        images = [part for part in parts if isinstance(part, ImageResult)]
        tests = [part for part in parts if part not in images]
        return model.JobResult(job=job, verdict="passed", images=images, tests=tests)

    def compared(self, before, after, job="job", accepted_growth=None, **limits):
        head = self.job(after, job)
        is_measured = isinstance(before, list)
        no_baseline = None if is_measured else before
        head.comparison = Comparison(base="0123456789abcdef", no_baseline=no_baseline)
        head.comparison.accepted_growth = accepted_growth
        if any(test.profile for test in head.tests):
            head.profile = JobProfile()
        compare(Compare(**limits), head, self.job(before) if is_measured else None, head.comparison)
        return head


@pytest.fixture
def make():
    return Results()
