"""`gen-ci upgrade`."""

from argparse import Namespace
from pathlib import Path

from gen_ci.cli.generate import generate
from gen_ci.cli.output import say
from gen_ci.matrix.edit import set_value
from gen_ci.matrix.model import git_source
from gen_ci.pipeline.project import load
from gen_ci.vendoring.merge import merge_preset
from gen_ci.vendoring.presets import SCHEMA_FILE, write_schema
from gen_ci.vendoring.retire import retire
from gen_ci.vendoring.tool import provide


def main(arguments: Namespace) -> int:
    project = load(arguments.file)
    former = project.matrix.tool
    tool = provide(project.root, former, say)
    if has_moved := Path(tool) != Path(former):
        set_value(arguments.file, "tool", tool)
        say(f"set `tool` to {tool}")
    about_preset = merge_preset(arguments.file)
    try:
        if (schema := arguments.file.with_name(SCHEMA_FILE)).exists():
            write_schema(schema, say)
        code = generate(arguments.file, check=False)
        if has_moved and not git_source(former):
            retire(project, former, say)
    finally:
        if about_preset:
            say(about_preset)  # last, where it is not missed
    return code
