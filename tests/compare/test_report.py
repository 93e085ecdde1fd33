import re

from markdown_it import MarkdownIt

from gen_ci.results.comparison_report import comparison_report
from gen_ci.results.model import JobResult

TITLE = "Size and speed against 0123456789"


def report(*results):
    """As the last job sees them: read back from result.json."""
    return comparison_report([JobResult.model_validate_json(r.model_dump_json()) for r in results])


def rows(text):
    return [re.split(r"  +", line.strip()) for line in text.splitlines()[2:] if "  " in line]


def test_no_change_is_one_line(make):
    parts = [make.image(ram=100), make.test({"c": 5})]
    same = report(make.compared(parts, parts))
    line = f"{TITLE}: no change in the size of 1 image or the instructions of 1 test.\n"
    assert same.as_text() == line
    assert same.as_markdown().strip().count("\n") == 0
    assert report(make.job(parts)) is None


def test_the_worst_comes_first_over_all_cores(make):
    small = make.image(ram=1000, rom=50, symbols={"table": 8})
    large = make.image(ram=3000, rom=50, symbols={"table": 2008})
    fast = make.test({"c": 2000, "c add": 1000, "c mul": 1000})
    slow = make.test({"c": 2010, "c add": 1010, "c mul": 1000})
    text = report(
        make.compared([make.image(core="m4", ram=200)], [make.image(core="m4", ram=100)], "m4"),
        make.compared([small], [large], "build"),
        make.compared([small, fast], [large, slow], "test", cycles="0.9%"),
    ).as_text()
    assert ["|".join(row) for row in rows(text)] == [
        "test|add|1,010|+10|+1.00%|instructions|over the limit of 0.9%; in add: c",
        "build|app in ram|3,000|+2,000|+200.00%|bytes|███░░░░░░░ 30%|+2,000 in table",
        "m4|app in ram|100|-100|-50.00%|bytes|█░░░░░░░░░ 1%|-100 in .ram",
    ]
    assert "is not a chip's cycles" in text


def test_many_slower_operators_leave_room_for_the_image(make):
    before, after = (make.test({f"c op{n}": count for n in range(300)}) for count in (10, 20))
    long = report(make.compared([before, make.image(ram=1000)], [after, make.image(ram=1001)]))
    assert [row[1] for row in rows(long.as_text())][7:] == ["add", "app in ram"]
    assert "292 more changed" in long.as_text()
    assert "250 more not shown" in long.as_markdown().partition("<details>")[2]


def test_what_was_not_compared_is_not_called_unchanged(make):
    missing = [make.compared("it did not build", [], job) for job in "ab"]
    new = make.compared([], [make.test({"c": 1})], "c")
    assert report(*missing, new).as_text().splitlines() == [
        "No baseline for a, b: it did not build.",
        "Not comparable: add in c (a new test).",
    ]


def test_names_stay_text(make):
    name = "</details><img src=x>|[a](b) *c* `d`"
    before, after = (
        [make.image(name, ram=n, symbols={name: n}), make.test({name: n}, name)] for n in (1, 2)
    )
    text = report(make.compared(before, after, name), make.compared(name, [])).as_markdown()
    html = MarkdownIt().enable("table").render(text)
    assert not {"img", "a", "em", "code"} & set(re.findall(r"<(\w+)", html))
    assert html.count("</details>") == 1


def test_an_operator_that_slows_many_cases_takes_one_row(make):
    def sweep(extra):
        costs = ({"f/0": 100 * n + extra, "f/0 aten::add.out": 90 * n + extra} for n in (3, 1, 2))
        return [make.test(each, f"t{index}") for index, each in enumerate(costs)]

    (row,) = rows(report(make.compared(sweep(0), sweep(9))).as_text())
    assert (row[1], row[4], row[-1]) == ("aten::add.out", "+10.00%", "in t1: f/0 and 2 other cases")


def test_the_details_of_an_image_stand_under_the_job_that_built_it(make):
    small, large = make.image(ram=1), make.image(ram=2)
    test = make.test({"c": 1})
    built = make.compared([small], [large], "build", size="0")
    tested = make.compared([small, test], [large, test], "test")
    assert list(report(tested, built).details) == ["build"]
