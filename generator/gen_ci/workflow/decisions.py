"""What the templates are told: every decision about a workflow, and none of its YAML."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gen_ci.matrix.model import GitSource
from gen_ci.matrix.raw import Step, Value, WorkflowJob
from gen_ci.matrix.runner import Concurrency
from gen_ci.matrix.stages import DEFAULT_RETENTION_DAYS
from gen_ci.matrix.values import Container
from gen_ci.workflow.pins.actions import Pin

# `gen-ci run` gives these outputs last, so a run that is killed before its leak guard has neither.
IS_GUARDED = "${{ !cancelled() && steps.gen-ci.outputs.guarded == 'true' }}"
HAS_CACHE = "${{ !cancelled() && steps.gen-ci.outputs.cache == 'true' }}"


class CheckoutOptions(NamedTuple):
    """What a job checks out."""

    submodules: bool = False
    recursive: bool = False  # the submodules' own submodules too
    only: tuple[str, ...] = ()  # the paths of the submodules to take; empty for all
    lfs: bool = False  # the files of Git LFS, in place of their pointers
    depth: int = 1  # how many commits of history; 0 for all, with the tags
    is_ours: bool = True  # false if a project's template replaces the step


class Download(NamedTuple):
    """One step that downloads artifacts."""

    name: str  # a job's id, or a pattern of several
    is_pattern: bool = False


class StageSteps(NamedTuple):
    """What a stage's job does around its command."""

    name: str  # of its artifacts
    python_command: str | None  # makes the stage's Python early, for the steps in `before`
    before: tuple[Step, ...]
    downloads: tuple[Download, ...]
    toolchain_key: str | None  # of the cache of its public archives, if it has one
    keeps_cache: bool  # whether it restores and saves the stage's cache
    secrets: tuple[str, ...]  # the names of those that the command gets
    artifact_file: str | None  # a path or a glob; None if the stage hands nothing on
    reports_folder: str
    after: tuple[Step, ...]
    retention_days: int = DEFAULT_RETENTION_DAYS
    needs_reports: bool = False  # whether `result` fails without them
    fetches_submodules: bool = False  # or LFS files, of a base commit: it gets the job's token
    has_own_steps: bool = False  # whether steps follow from `after`, or from a template


class PlannedJob(NamedTuple):
    """One job. Users' templates may rely on `id`, `stage` and `core`."""

    template: str  # the name of its file in templates/jobs/, without the suffixes
    id: str
    name: str  # as GitHub shows it, and as a branch rule requires it
    runner: Value  # `runs-on`
    timeout_minutes: int
    needs: tuple[str, ...] = ()  # job ids
    condition: str = ""  # an expression without its `${{ }}`; empty for a job that always runs
    optional: bool = False  # whether the run may pass without it
    licensed: bool = False  # whether it runs only for code that the repository trusts
    environment: str | None = None  # the deployment environment
    reads_store: bool = False  # then it needs an ID token
    permissions: Mapping[str, str] = {}  # the stage's own
    concurrency: Concurrency | None = None
    strategy: dict[str, Any] = {}
    env: Mapping[str, str] = {}  # variables for all of its steps
    container: Container | None = None
    checkout: CheckoutOptions = CheckoutOptions()
    command: str = ""  # the gen-ci command that it exists to run; empty for a raw job
    stage: str | None = None
    core: str | None = None
    uploads_coverage: bool = False  # only for the last job, which adds up the others'
    work: StageSteps | None = None  # only for a stage's job
    raw: WorkflowJob | None = None  # only for a raw job: its keys that are not decided above


class Plan(NamedTuple):
    """A whole workflow."""

    header: tuple[str, ...]  # comment lines
    name: str
    file_name: str  # without its folder; it keeps concurrency groups apart from other workflows'
    events: dict[str, Any]  # `on`
    superseded_runs: str  # an expression: whether the next run for its ref cancels this one
    tool: str  # the matrix's `tool`
    tool_source: GitSource | None  # None if `tool` is a path in the repository
    trust_expression: str | None  # true when licensed jobs may run; None if there are none
    deployments: bool  # whether a job with an environment creates one
    pins: Mapping[str, Pin]  # for each `uses` of a raw step or job whose tag is known
    disabled: dict[str, str]  # the reason for each disabled core
    jobs: tuple[PlannedJob, ...]  # each after those that it needs
