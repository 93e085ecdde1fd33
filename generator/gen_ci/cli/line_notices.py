"""The last job's word on lines, which rests on every shard and core."""

from collections.abc import Sequence

from gen_ci.cli.job_files import publish
from gen_ci.cli.output import annotate, in_repository
from gen_ci.pipeline.job import REPORTS_FOLDER
from gen_ci.pipeline.project import Project
from gen_ci.results.model import JobResult
from gen_ci.results.profile_report import changed_lines_report, write_coverage
from gen_ci.results.table import Paragraph


def report_lines(project: Project, batches: Sequence[str], results: Sequence[JobResult]) -> None:
    """`batches` are the jobs of the workflow that this run had no reason to skip."""
    write_coverage(results, project.root / REPORTS_FOLDER)
    jobs = (project.jobs.get(job) for batch in batches for job in project.batches.get(batch, ()))
    due = [job.id for job in jobs if job and job.stage.profile]
    if report := changed_lines_report(results, due):
        publish([Paragraph(report.sentence)])
        for file, first, last in report.never_ran:
            message = f"No profiled test ran {'this line' if first == last else 'these lines'}"
            path = in_repository(str(project.root / file))
            annotate("notice", message, file=path, line=first, endLine=last)
