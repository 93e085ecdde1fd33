"""Holds the matrix's `tool` against the running gen-ci, without a network."""

import shlex

from gen_ci.findings import Finding
from gen_ci.matrix.model import git_source
from gen_ci.matrix.reader import Problem
from gen_ci.pipeline.project import Project
from gen_ci.system.environment import in_actions
from gen_ci.system.text import first_few

# Most matrices need only some of this room, and `--check` is mostly imports. So each function
# imports what it needs once it knows that it does.


def refuse_ssh(project: Project) -> None:
    tool = project.matrix.tool
    source = git_source(tool)
    if not (source or (project.root / ".gitmodules").exists()):
        return
    from gen_ci.system.git import submodule_urls
    from gen_ci.vendoring.fetching import is_ssh, without_login

    url = source.url if source else submodule_urls(project.root).get(tool)
    if not (url and is_ssh(url)):
        return
    upgrade = _upgrade_command(project)
    remedy = f"run `{upgrade}`, which finds an address that needs none, or writes a wheel"
    if not source:
        set_url = shlex.join(("git", "submodule", "set-url", tool, without_login(url)))
        remedy = (
            f"if it is public, run `{set_url}`; if it is private, "
            f"run `git rm -f {shlex.quote(tool)}` and `{upgrade}`, which writes a wheel"
        )
    raise project.document.error(Problem(("tool",), f"jobs have no SSH key for {url}: {remedy}"))


def difference(project: Project) -> Finding | None:
    """Says so if jobs would install another gen-ci than this one, or if that cannot be told."""
    if source := git_source(project.matrix.tool):
        return _other_commit(project, source.commit)
    path = project.root / project.matrix.tool
    if path.suffix == ".whl":
        from gen_ci.vendoring import wheel

        if not path.is_file():
            return _differs(project, "that file is missing")
        files = wheel.differences(path)
    elif (path / "generator/gen_ci/__init__.py").is_file():
        from gen_ci.vendoring import copy

        files = copy.differences(path)
    else:
        return None  # such as a submodule that is not checked out
    return _differs(project, f"they differ in {first_few(files, 1)}") if files else None


def _other_commit(project: Project, commit: str) -> Finding | None:
    from gen_ci.vendoring.provenance import matches_commit, provenance

    running = provenance()
    if running.commit == commit or (running.clone and matches_commit(running.clone, commit)):
        return None
    if running.commit:
        return _differs(project, f"this one is at {running.commit[:12]}")
    if running.clone:
        return _differs(project, f"this one has changes in {running.clone}")
    if in_actions():
        return None  # the job has installed it from `tool`
    message = "this gen-ci was not installed from git, so it cannot tell whether it is that commit"
    return project.document.locate(Problem(("tool",), message), "tool")._replace(severity="note")


def _differs(project: Project, detail: str) -> Finding:
    message = (
        f"jobs install another gen-ci than the one that is running ({detail}); "
        f"run `{_upgrade_command(project)}` to give them this one, or install theirs"
    )
    return project.document.locate(Problem(("tool",), message), "tool")


def _upgrade_command(project: Project) -> str:
    return project.command("upgrade", file=project.document.file)
