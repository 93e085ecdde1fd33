"""A job's tests as JUnit XML."""

from xml.etree import ElementTree

from gen_ci.results.model import JobResult


def junit_xml(result: JobResult) -> bytes:
    totals = {
        "tests": str(len(result.tests)),
        "failures": str(sum(test.verdict == "failed" for test in result.tests)),
        "errors": "0",
        "time": f"{sum(test.seconds for test in result.tests):.3f}",
    }
    top = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(top, "testsuite", {"name": result.job, **totals})
    for test in result.tests:
        case = ElementTree.SubElement(
            suite, "testcase", name=test.name, classname=result.job, time=f"{test.seconds:.3f}"
        )
        if test.cycles is not None:
            properties = ElementTree.SubElement(case, "properties")
            ElementTree.SubElement(properties, "property", name="cycles", value=str(test.cycles))
        if test.faults:
            failure = ElementTree.SubElement(case, "failure", message="; ".join(test.faults))
            failure.text = "\n".join([*test.remedies, test.excerpt])
    ElementTree.indent(top)
    return bytes(ElementTree.tostring(top, encoding="utf-8", xml_declaration=True))
