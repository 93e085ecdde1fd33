"""`gen-ci upgrade` on a matrix that an earlier release's `init` wrote."""

import re
import shutil
from pathlib import Path

import pytest

from gen_ci.pipeline.project import load
from gen_ci.resources import PRESETS
from gen_ci.vendoring import wheel
from gen_ci.vendoring.merge import RELEASED
from gen_ci.vendoring.presets import preset_text

FIRST, SECOND = (RELEASED / version / "executorch-cadence.yaml" for version in ("0.1.0", "0.2.0"))
RT600 = RELEASED / "0.1.0/rt600.yaml"
TODAY = PRESETS["executorch-cadence"]
OTHERS = sorted(Path(__file__).with_name("released").glob("*/*.yaml"))
OLD_TOOL, NEW_TOOL = "./third-party/gen-ci", f"./third-party/{wheel.file_name()}"


def written(preset, edits=None):
    """The matrix that `init` makes of a preset, after the user's edits."""
    text = f"# yaml-language-server: $schema=.gen-ci.schema.json\n{preset_text(preset)}"
    for old, new in (edits or {}).items():
        assert old in text
        text = text.replace(old, new, 1)
    return text


def upgraded(preset, edits=None):
    """Today's preset with the same edits, and with no public cache unless the user had one."""
    text = with_new_tool(written(PRESETS[preset.stem], edits))
    return text if preset == SECOND else re.sub(r".*cache: \{public: true.*\n", "", text)


def after(line, addition):
    return {line: line + addition}


def with_new_tool(text):
    return re.sub(r"(?m)^tool: .+", f"tool: {NEW_TOOL}", text)


@pytest.fixture
def upgrade(command, project):
    """upgrade(text) gives the matrix afterwards, and what the command said."""

    def call(text):
        (project / "matrix.yaml").write_bytes(text.encode())
        code, said = command("upgrade")
        assert code == 0, said
        assert command("--check")[0] == 0
        return (project / "matrix.yaml").read_bytes().decode(), said

    return call


@pytest.mark.parametrize("preset", [FIRST, SECOND, RT600])
def test_an_old_preset_becomes_todays_once(upgrade, project, preset):
    merged, said = upgrade(written(preset))
    assert merged == upgraded(preset)
    assert f"merged what the {preset.stem} preset has gained since {preset.parent.name}" in said
    assert not (project / "matrix.yaml.merge").exists()

    again, said = upgrade(merged)
    assert again == merged
    assert "preset" not in said


@pytest.mark.parametrize(
    ("preset", "edits"),
    [
        (FIRST, {"CADENCE_CI_AWS_ROLE": "OUR_ROLE", "pytorch/executorch": "acme/executorch"}),
        (FIRST, {"CADENCE_CI_RUNNER": "OUR_RUNNER"}),
        (SECOND, {"CADENCE_CI_AWS_ROLE": "OUR_ROLE", "pytorch/executorch": "acme/executorch"}),
        (SECOND, {"CADENCE_CI_RUNNER": "OUR_RUNNER"}),
        (SECOND, after(f"tool: {OLD_TOOL}\n", "root: .\noutput: .github/workflows/ours.yml\n")),
        (SECOND, {"[main, release/*]": "[trunk]", "0 8 * * *": "0 3 * * *"}),
        (SECOND, {"reviewed_tags: ciflow/cadence/*": "# reviewed_tags: none"}),
        (SECOND, {"cache: {public: true}": "cache: false"}),
        (SECOND, {"gtest: 51": "gtest: 60"}),
        (SECOND, after("  hifi4:\n", "    disabled: we have no licence\n")),
        (SECOND, after("\nstages:\n", "  # Ask Kévin first.\n")),
        (SECOND, after("\ncores:\n", "  hifi5: {family: hifi, disabled: on order}\n")),
        (RT600, {"size: 2560KiB": "size: 2048KiB"}),
    ],
)
def test_edits_survive(upgrade, preset, edits):
    merged, _ = upgrade(written(preset, edits))
    assert merged == upgraded(preset, edits)


@pytest.mark.parametrize(("preset", "is_public"), [(FIRST, False), (SECOND, True)])
def test_it_opens_no_licensed_cache_to_forks(upgrade, project, preset, is_public):
    assert "merged what" in upgrade(written(preset))[1]
    stages = load(project / "matrix.yaml").matrix.stages.values()
    assert any(stage.cache and stage.cache.public for stage in stages) == is_public


def test_a_core_survives_where_the_preset_adds_its_own(upgrade):
    core = "  ours:\n    family: generic\n    simulator: {command: [sim, '{program}', '{args}']}\n"
    edits = after('-kernel, "{program}"]\n', core)
    assert upgrade(written(SECOND, edits))[0] == upgraded(SECOND, edits)


def test_line_ends_a_bom_and_a_link_survive(upgrade, project):
    def from_windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    (project / "matrix.yaml").symlink_to("ours.yaml")
    assert upgrade(from_windows(written(SECOND)))[0] == from_windows(upgraded(SECOND))
    assert (project / "matrix.yaml").is_symlink()


def vision_core(text):
    return re.search(r"  vision:\n(    .*\n)+", text)[0]


@pytest.mark.parametrize(
    ("preset", "edits", "reason"),
    [
        (SECOND, {"sha256:88c9": "sha256:0000"}, "changed the same lines"),
        (
            SECOND,
            {vision_core(written(SECOND)): "", "[lx106, vision, ": "[lx106, "},
            "changed the same lines",
        ),
        # The preset has a core of that name now.
        (
            SECOND,
            after("\ncores:\n", "  hifi_host: {family: hifi, disabled: soon}\n"),
            "duplicate key 'hifi_host'",
        ),
        # From here on, git finds no conflict, and the result is valid.
        # These lines would end up in op-tests, which leaves vision out.
        (
            FIRST,
            after("{gtest: 51}\n", "      ours: {program: ours, expect: {contains: ok}}\n"),
            "stages.iss-test.tests.ours.program",
        ),
        (FIRST, {"gtest: 51": "gtest: 60"}, "stages.iss-test.tests.ops.expect.gtest"),
        # New stages are built on this one, and would get its token.
        (
            SECOND,
            after("    cores: lx106\n", "    permissions: {packages: read}\n"),
            "stages.host-build.permissions.packages",
        ),
        (
            SECOND,
            after("\nstages:\n", "  flash: {cores: all, container: 'ours:1', run: ./flash}\n"),
            "would give your own stages the jobs flash",
        ),
        # These ran on the runner itself, and would now get the preset's container.
        (
            SECOND,
            {"    kind: xtensa\n    container: *debian\n": "    kind: xtensa\n"},
            "toolchains.RI-2022.9.container",
        ),
        (SECOND, after("\nstages:\n", "  flash: {run: ./flash}\n"), "stages.flash.container"),
        (
            SECOND,
            {"\nstages:\n": "\njobs: {ours: {steps: [{run: ./flash}]}}\nstages:\n"},
            "jobs.ours.container",
        ),
    ],
)
def test_a_merge_that_would_change_an_edit_is_left_to_the_user(
    upgrade, project, preset, edits, reason
):
    matrix, said = upgrade(written(preset, edits))
    assert matrix == with_new_tool(written(preset, edits))
    assert reason in said
    assert "finish the merge in matrix.yaml.merge, move that over matrix.yaml" in said
    draft = (project / "matrix.yaml.merge").read_text()
    assert "x-reach" in draft
    assert ("<<<<<<< yours" in draft) == ("same lines" in reason)


def test_a_merge_in_progress_is_kept_and_can_be_finished(upgrade, project):
    matrix, _ = upgrade(written(SECOND, {"sha256:88c9": "sha256:0000"}))
    draft = project / "matrix.yaml.merge"
    finished = re.sub(r"(?ms)^<<<<<<<.*?^=======\n|^>>>>>>>.*?\n", "", draft.read_text())
    draft.write_text(finished)
    again, said = upgrade(matrix)
    assert (again, draft.read_text()) == (matrix, finished)
    assert "an earlier merge is not finished" in said

    draft.unlink()
    matrix, said = upgrade(finished)
    assert matrix == finished
    assert "preset" not in said


def trimmed_to_the_old_jobs():
    """Today's preset, with so much cut that it has more in common with the one before."""
    text = re.sub(r"(?ms)^x-hifi-faults.*?(?=^cores:)|^x-reach.*?(?=^stages:)", "", written(TODAY))
    return re.sub(r"(?m)^    (reach: .*|broken:.*(\n      .*)*)\n", "", text)


@pytest.mark.parametrize(
    "text",
    [*map(written, [*PRESETS.values(), *OTHERS]), trimmed_to_the_old_jobs()],
    ids=[*PRESETS, *(f"{file.parent.name}/{file.name}" for file in OTHERS), "trimmed"],
)
def test_any_other_matrix_is_left_alone(upgrade, project, text):
    shutil.copytree(OTHERS[0].with_name("templates"), project / "templates")
    matrix, said = upgrade(text)
    assert matrix == with_new_tool(text)
    assert "preset" not in said
