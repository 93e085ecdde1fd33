"""A job with many programs reports their memory in one table."""

from gen_ci.results.image_tables import memory_tables
from gen_ci.results.images import ImageResult, RegionResult


def image(used):
    regions = [
        RegionResult(name=name, size=size, used=used, reserved=0, over=max(used - size, 0))
        for name, size in (("flash", 1000), ("ram", 40))
    ]
    faults = ["too large"] if used > 40 else []
    return ImageResult(name=f"t{used}", core="m4", regions=regions, faults=faults)


def test_the_fullest_come_first_and_one_that_does_not_fit_keeps_its_own_table():
    images = [image(used) for used in range(1, 42)]
    shared, own = (table.as_text() for table in memory_tables(images, most_apart=3))
    assert "Memory of 41 images on m4 (the 10 fullest" in shared
    rows = [line.split()[:2] for line in shared.splitlines() if "%" in line]
    assert rows == [[f"t{used}", "ram"] for used in range(41, 31, -1)]
    assert "Memory of t41 on m4" in own
