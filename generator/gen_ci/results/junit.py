"""A job's cases as JUnit XML."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gen_ci.results.model import Case, JobResult, TestResult


def junit_xml(result: JobResult) -> bytes:
    top = Element("testsuites")
    suite = SubElement(top, "testsuite", name=result.job)
    for test in result.tests_and_junit:
        suite.extend(_elements(test, result.job))
    for name in () if result.shard else result.left_out:  # the other shards report theirs
        left_out = Case(name=name, verdict="skipped", message="this partial run left it out")
        suite.append(_element(left_out, result.job))
    totals = {
        "tests": str(len(suite)),
        "failures": str(len(suite.findall("*/failure"))),
        "errors": "0",
        "skipped": str(len(suite.findall("*/skipped"))),
        "time": f"{sum(test.seconds for test in result.tests_and_junit):.3f}",
    }
    top.attrib |= totals
    suite.attrib |= totals
    indent(top)
    return bytes(tostring(top, encoding="utf-8", xml_declaration=True))


def _elements(test: TestResult, job: str) -> list[Element]:
    elements = [_element(case, f"{job}.{test.name}") for case in test.cases]
    if test.stands_as_a_case:
        own = Element("testcase", name=test.name, classname=job, time=f"{test.seconds:.3f}")
        elements.insert(0, own)
        if test.verdict == "failed":
            failure = SubElement(own, "failure", message="; ".join(test.faults))
            failure.text = "\n".join([*test.remedies, test.excerpt])
        elif test.verdict in ("skipped", "broken"):
            SubElement(own, "skipped", message=test.skipped or f"broken: {test.broken}")
        for reason in test.failed_tries:  # as Maven writes it, which most viewers know
            SubElement(own, "rerunFailure" if test.faults else "flakyFailure", message=reason)
    if test.cycles is not None:
        properties = Element("properties")
        SubElement(properties, "property", name="cycles", value=str(test.cycles))
        elements[0].insert(0, properties)
    return elements


def _element(case: Case, classname: str) -> Element:
    element = Element("testcase", name=case.name, classname=classname)
    if case.seconds is not None:
        element.set("time", f"{case.seconds:.3f}")
    element.attrib |= {key: str(value) for key, value in case if key in ("file", "line") and value}
    if case.verdict == "failed":
        failure = SubElement(element, "failure", message=case.message.partition("\n")[0])
        failure.text = f"{case.place}\n{case.message}".strip()
    elif case.verdict != "passed":
        prefix = "broken: " if case.verdict == "broken" else ""
        SubElement(element, "skipped", message=prefix + case.message)
    return element
