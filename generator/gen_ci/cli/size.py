"""`gen-ci size`: an image against its core's memory regions, or against an earlier image."""

import sys
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

from gen_ci.cli.job_files import publish
from gen_ci.cli.output import report, show
from gen_ci.compare.sizes import image_change
from gen_ci.errors import FailureError, InputError
from gen_ci.findings import Finding
from gen_ci.image.elf import is_object
from gen_ci.image.library import is_library, measure_unlinked
from gen_ci.image.linker_map import regions_in_map
from gen_ci.image.measure import measure
from gen_ci.matrix.cores import Region
from gen_ci.matrix.reader import Problem
from gen_ci.results.comparison_tables import image_change_tables
from gen_ci.results.image_tables import image_tables


def main(arguments: Namespace) -> int:
    files = [file for file in (arguments.image, arguments.new_image) if file]
    compares, core = len(files) == 2, arguments.core or ""
    if not (compares or core):
        raise InputError("give --core to hold the image against, or a second image to compare")
    regions = _regions(arguments, files[-1], required=not compares) if core else {}
    images = [
        measure_unlinked(file, str(file), core)
        if compares and file.is_file() and (is_library(file) or is_object(file))
        else measure(file, str(file), core, regions, with_symbols=compares)
        for file in files
    ]
    image = images[-1]
    if compares:
        change = image_change(*images)
        if change.changed:
            publish(image_change_tables(change))
        else:
            show(f"No change in size: {change.total.after:,} bytes.")
    publish(image_tables(image))
    report((Finding("memory", fault, image.name) for fault in image.faults), sys.stderr)
    return FailureError.exit_code if image.faults else 0


def _regions(arguments: Namespace, image: Path, *, required: bool) -> Mapping[str, Region]:
    from gen_ci.pipeline.project import load  # comparing two files needs no matrix

    project = load(arguments.file)
    regions = project.core(arguments.core).memory
    if required and not regions:
        problem = Problem(("cores", arguments.core), "has no `memory` to compare an image with")
        raise project.document.error(problem)
    if not isinstance(regions, str):
        return regions
    # A job's build folder is not the root's, but a map lies beside its program.
    places = image.with_suffix(".map"), Path(f"{image}.map"), image.with_name(Path(regions).name)
    file = next(filter(Path.is_file, places), project.root / regions)
    return regions_in_map(file, str(file))
