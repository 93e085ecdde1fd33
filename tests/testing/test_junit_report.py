"""JUnit files as tools write them, and files that only look like them."""

import subprocess
from types import SimpleNamespace

import pytest

from gen_ci.guard.secrets import Secrets
from gen_ci.testing.junit_report import read_junit
from gen_ci.testing.log import Publisher

SUITE = '<testsuite><testcase name="a"/></testsuite>'
DECLARATION = '<?xml version="1.0" encoding="{}"?>\n'


@pytest.fixture
def read(tmp_path):
    def read(content):
        file = tmp_path / "report.xml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        workspace = SimpleNamespace(
            project=SimpleNamespace(root=tmp_path),
            root=tmp_path,
            secrets=Secrets(),
            folder=SimpleNamespace(in_users_terms=str),
        )
        return read_junit(file, file.name, Publisher(workspace))

    return read


@pytest.mark.parametrize(
    ("attributes", "children", "verdict"),
    [
        ('status="run" result="completed"', "", "passed"),
        ('status="PASSED"', "<flakyFailure/>", "passed"),
        ("", "<system-out>\x1b[32mup\x1b[0m \0 &#x1B;[0m &#7;</system-out>", "passed"),
        ('status="untested"', "", "skipped"),
        ('status="run" result="suppressed"', "", "skipped"),
        ('status="timeout"', "", "failed"),
        ('result="fail"', "", "failed"),
        ('failures="1"', "", "failed"),
        ("", "<aborted/>", "failed"),
        ("", '<skipped message="TEST_CASE tagged with !mayfail"/><failure/>', "broken"),
        ("", '<skipped message="later"/><failure/>', "failed"),
    ],
)
def test_only_a_known_pass_counts(read, attributes, children, verdict):
    case = f'<testcase name="a" {attributes}>{children}</testcase>'
    assert [each.verdict for each in read(f"<testsuite>{case}</testsuite>").cases] == [verdict]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "it has no <testsuite>"),
        ("1..1\nnot ok 1\n", "it has no <testsuite>"),
        ("<TestRun><FailedTests/></TestRun>", "it starts with <TestRun>"),
        ('<testsuites xmlns="x"><suite><test result="lost"/></suite></testsuites>', "<suite>"),
        (SUITE + "Segmentation fault", "text outside"),
        (SUITE + "<testsuite>", "not XML"),
        ('<testsuite><testcase name="a"/><error/></testsuite>', "counts failures"),
        ('<testsuite status="failed"><testcase name="a"/></testsuite>', "counts failures"),
        (f"<testsuites>{SUITE}<test><failure/></test></testsuites>", "counts failures"),
        (f'<testsuites>{SUITE}<test result="failure"/></testsuites>', "counts failures"),
        ('<testsuite><testcase time="0.000"/></testsuite>', "a case with no name"),
    ],
)
def test_a_file_that_shows_no_pass(read, content, fault):
    assert fault in read(content).faults[0]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_several_documents_in_one_file(read, encoding):
    document = DECLARATION.format(encoding) + SUITE.replace('"a"', '"é"')
    report = read((document * 2).encode(encoding))
    assert (report.faults, [case.name for case in report.cases]) == ([], ["é", "é"])


def test_the_place_of_the_assertion_goes_before_that_of_the_test(read):
    failure = '<failure message="t.cpp:12: LONGS_EQUAL(2, x) failed">\n</failure>'
    case = f'<testcase name="a" file="t.cpp" line="9">{failure}</testcase>'
    assert read(f"<testsuite>{case}</testsuite>").cases[0].place == "t.cpp:12"


def test_gtest_cases_count_only_if_they_started(read, tmp_path):
    (tmp_path / "t.cc").write_text(
        "#include <gtest/gtest.h>\n"
        "struct Rig : testing::Environment {\n"
        '  void SetUp() override { if (getenv("NO_RIG")) GTEST_SKIP(); }\n'
        "};\n"
        "auto *rig = testing::AddGlobalTestEnvironment(new Rig);\n"
        "TEST(Uart, Echoes) {}\n"
    )

    def verdict_of(command):
        subprocess.run(f"{command} --gtest_output=xml:t.xml", shell=True, cwd=tmp_path, check=True)
        return read((tmp_path / "t.xml").read_bytes()).cases[0].verdict

    assert verdict_of("c++ t.cc -o t -lgtest -lgtest_main -pthread && ./t") == "passed"
    assert verdict_of("NO_RIG=1 TZ=EST5 ./t") == "skipped"
    assert verdict_of("./t --gtest_list_tests") == "skipped"
