from gen_ci.compare.base import merged_into
from gen_ci.compare.changed_lines import changed_lines
from rig.git import commit_all, git

TEN_LINES = "".join(f"line {number}\n" for number in range(1, 11))


def test_added_and_rewritten_lines_count_and_moved_or_removed_ones_do_not(tmp_path):
    odd = 'a "größe".c'
    for name in (odd, "with space.c", "removed.c"):
        (tmp_path / name).write_text(name + TEN_LINES)
    (tmp_path / "old.c").write_text(TEN_LINES.upper())
    commit_all(tmp_path)
    (tmp_path / odd).write_text(odd + TEN_LINES.replace("line 3\n", "++ other.c\n@@ -1 +9 @@\n"))
    (tmp_path / "with space.c").write_text("with space.c" + TEN_LINES.replace("line 5\n", "") + "x")
    git(tmp_path, "rm", "--quiet", "removed.c")
    git(tmp_path, "mv", "old.c", "new.c")
    git(tmp_path, "config", "diff.interHunkContext", "20")
    changed = changed_lines(tmp_path, "HEAD", with_untracked=False)
    assert changed == {
        odd: {3, 4},
        "with space.c": {10},
    }


def test_a_pull_request_is_held_against_the_first_parent(tmp_path):
    (tmp_path / "a.c").write_text(TEN_LINES)
    commit_all(tmp_path)
    git(tmp_path, "checkout", "--quiet", "-b", "change")
    (tmp_path / "a.c").write_text(TEN_LINES.replace("line 2", "two"))
    commit_all(tmp_path)
    git(tmp_path, "checkout", "--quiet", "-")
    assert merged_into(tmp_path) is None
    git(tmp_path, "merge", "--quiet", "--no-ff", "--no-edit", "change")
    base = merged_into(tmp_path)
    assert changed_lines(tmp_path, base, with_untracked=False) == {"a.c": {2}}


def test_a_file_that_is_not_added_yet_is_all_new(tmp_path):
    base = commit_all(tmp_path)
    (tmp_path / "new.c").write_text("a\nb")
    (tmp_path / "new.bin").write_bytes(b"\0\n")
    assert changed_lines(tmp_path, base, with_untracked=True) == {"new.c": {1, 2}}
