"""The Jinja environment: its delimiters, and the names and filters that every template has."""

import shlex
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import jinja2

from gen_ci.matrix.cache import CACHE_FOLDER, DOWNLOADS_FOLDER, LATER_STEPS_FOLDER
from gen_ci.matrix.raw import Step, WorkflowJob
from gen_ci.matrix.stages import DEFAULT_RETENTION_DAYS
from gen_ci.pipeline.job import ARTIFACTS_FOLDER, REPORTS_FOLDER
from gen_ci.system.environment import GIT_TOKEN
from gen_ci.workflow import emit
from gen_ci.workflow.decisions import HAS_CACHE, IS_GUARDED, Plan
from gen_ci.workflow.pins import actions
from gen_ci.workflow.pins.actions import Pin


def job_template(name: str) -> str:
    return f"jobs/{name}.yml.j2"


def environment(
    plan: Plan, loader: jinja2.BaseLoader, kind: type[jinja2.Environment] = jinja2.Environment
) -> jinja2.Environment:
    # Jinja's own delimiters would collide with `${{ }}`.
    delimiters = "<%", "%>", "<<", ">>", "<#", "#>"
    made = kind(*delimiters, trim_blocks=True, keep_trailing_newline=True, optimized=False)
    made.loader, made.undefined, made.auto_reload = loader, jinja2.StrictUndefined, False
    download = f"{actions.DOWNLOAD.action}@{actions.DOWNLOAD.commit}"  # as handover.py writes it
    filters: dict[str, Any] = {
        "scalar": emit.scalar,
        "yaml": emit.block,
        "comment": emit.comment,
        "shell": shlex.quote,
        "raw_steps": partial(_raw_steps, pins=plan.pins),
        "raw_job": partial(_raw_job, pins={download: actions.DOWNLOAD, **plan.pins}),
    }
    made.filters |= filters
    made.globals |= {
        "plan": plan,
        "CHECKOUT": actions.CHECKOUT,
        "DOWNLOAD": actions.DOWNLOAD,
        "RESTORE": actions.RESTORE,
        "SAVE": actions.SAVE,
        "SETUP_UV": actions.SETUP_UV,
        "UPLOAD": actions.UPLOAD,
        "ARTIFACTS_FOLDER": ARTIFACTS_FOLDER,
        "CACHE_FOLDER": CACHE_FOLDER,
        "DEFAULT_RETENTION_DAYS": DEFAULT_RETENTION_DAYS,
        "DOWNLOADS_FOLDER": DOWNLOADS_FOLDER,
        "GIT_TOKEN": GIT_TOKEN,
        "HAS_CACHE": HAS_CACHE,
        "IS_GUARDED": IS_GUARDED,
        "LATER_STEPS_FOLDER": LATER_STEPS_FOLDER,
        "REPORTS_FOLDER": REPORTS_FOLDER,
    }
    return made


def _raw_steps(steps: Iterable[Step], pins: Mapping[str, Pin]) -> str:
    return emit.block([_pinned(step, pins) for step in steps])


def _raw_job(job: WorkflowJob, job_id: str, pins: Mapping[str, Pin]) -> str:
    keys = _pinned(job, pins)
    if isinstance(job.permissions, dict):  # zizmor asks for a reason beside each write permission
        keys["permissions"] = {
            scope: emit.Commented(level, f"as jobs.{job_id} asks") if level == "write" else level
            for scope, level in job.permissions.items()
        }
    if keys.pop("steps", None):  # last, so that the template can add one
        keys["steps"] = [_pinned(step, pins) for step in job.steps]
    return emit.block(keys)


def _pinned(raw: Step | WorkflowJob, pins: Mapping[str, Pin]) -> dict[str, Any]:
    keys = raw.as_mapping()
    if pin := pins.get(raw.uses or ""):
        keys["uses"] = emit.Commented(f"{pin.action}@{pin.commit}", pin.tag)
    return keys
