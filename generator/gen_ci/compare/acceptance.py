"""The reason that a change's newest commit gives for growing past a limit."""

from pathlib import Path

from gen_ci.system.git import commit_of, git

TRAILER = "Accept-Growth"


def accepted_growth(root: Path, base: str, *, is_merge_for_a_pull_request: bool) -> str | None:
    """Only the newest commit counts, so that one acceptance does not cover every later push."""
    commit = commit_of(root, "HEAD^2" if is_merge_for_a_pull_request else "HEAD")
    if commit in ("", base):  # the base's own growth is no part of the change
        return None
    field = f"--format=%(trailers:key={TRAILER},valueonly,unfold)"
    reasons = git(root, "log", "-1", "--no-show-signature", field, commit, "--").splitlines()
    return "; ".join(filter(None, map(str.strip, reasons))) or None
