"""`gen-ci size`: an image against its core's memory regions."""

import sys
from argparse import Namespace

from gen_ci.cli.output import publish, report
from gen_ci.errors import FailureError
from gen_ci.findings import Finding
from gen_ci.image.memory import measure
from gen_ci.image.result import image_result
from gen_ci.matrix.reader import Problem
from gen_ci.pipeline.project import load
from gen_ci.results.image_tables import image_tables


def main(arguments: Namespace) -> int:
    project = load(arguments.file)
    regions = project.core(arguments.core).memory
    if not regions:
        problem = Problem(("cores", arguments.core), "has no `memory` to compare an image with")
        raise project.document.error(problem)
    image = image_result(measure(arguments.image, regions), str(arguments.image), arguments.core)
    publish(image_tables(image))
    report((Finding("memory", fault, image.name) for fault in image.faults), sys.stderr)
    return FailureError.exit_code if image.faults else 0
