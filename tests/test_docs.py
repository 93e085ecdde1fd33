"""The docs' examples are true."""

import re
import shlex
import subprocess
import sys
import tomllib

import pytest
import yaml

from gen_ci.cli.arguments import parser
from gen_ci.resources import PRESETS
from rig import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def manual(name):
    return (REPOSITORY / f"docs/{name}.md").read_text()


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=page.name)
        for page in PAGES
        for text in blocks(page, "yaml")
        if text.startswith("name:")
    ],
)
def test_whole_matrices_generate(gen_ci, tmp_path, text):
    (tmp_path / "matrix.yaml").write_text(text)
    result = gen_ci()
    assert result.returncode == 0, result.stderr


def test_the_template_example(gen_ci, write_matrix, tmp_path):
    [template] = blocks(REPOSITORY / "docs/customising.md", "jinja")
    (tmp_path / "settings.j2").write_text(template)
    write_matrix("templates: .\ncores: {hifi4: {}, vision: {}}\nstages: {b: {cores: all, run: x}}")
    assert gen_ci().returncode == 0
    jobs = yaml.safe_load((tmp_path / ".github/workflows/demo.yml").read_text())["jobs"]
    assert jobs["b-vision"]["runs-on"] == ["self-hosted", "large"]
    assert jobs["b-hifi4"]["runs-on"] == "ubuntu-24.04"


def test_the_picture_of_the_plan(gen_ci):
    [session] = blocks(REPOSITORY / "docs/triggers.md", "console")
    command, output = session.split("\n", 1)
    assert output == gen_ci(*command.split()[2:], cwd=REPOSITORY).stdout


def test_the_key_reference_is_current():
    printed = subprocess.check_output([sys.executable, REPOSITORY / "scripts/key_reference.py"])
    assert printed == (REPOSITORY / "docs/keys.md").read_bytes()


def test_commands_in_shell_examples_parse():
    text = "".join(text for page in PAGES for text in blocks(page, "(?:sh|console)"))
    commands = re.findall(r"^(?:\$ )?gen-ci( [^#&|>\n\\]*)", text, re.MULTILINE)
    assert len(commands) > 10
    for command in commands:
        if command.strip() != "--version":  # which exits
            parser().parse_args(shlex.split(command))


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\((docs/[^)#]*)", manual("../README")))
    assert linked >= {f"docs/{page.name}" for page in PAGES[1:]}


def test_every_command_and_preset_is_described():
    commands = re.findall(r"(?m)^    (\w+) ", parser().format_help())
    assert "run" in commands
    assert set(commands) <= set(re.findall(r"(?m)^\| \[?`gen-ci (\w+)", manual("commands")))
    assert [preset for preset in PRESETS if preset not in manual("examples")] == []


def test_the_architecture_has_the_rooms_in_their_order():
    settings = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    rows = re.findall(r"(?m)^\| (`[a-z`, ]+`) \|", manual("architecture"))
    assert [row.replace("`", "").replace(", ", " | ") for row in rows] == layers


def test_the_architecture_names_files_that_exist():
    paths = re.findall(r"`(\w+/[\w./]*)`", manual("architecture"))
    assert len(paths) > 10
    tops = REPOSITORY, REPOSITORY / "generator/gen_ci"
    assert [path for path in paths if not any((top / path).exists() for top in tops)] == []


@pytest.mark.parametrize("page", [*PAGES, REPOSITORY / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
