import textwrap

import pytest

from gen_ci.executorch.tree import audit
from gen_ci.pipeline.project import load

MATRIX = """
layout: {backend: backend}
cores:
  dsp1: {family: dsp}
stages:
  build: {cores: all, run: make}
"""


class Tree:
    """A project with one family, `dsp`, whose one kernel is in order."""

    def __init__(self, root):
        self.root = root
        self.matrix(MATRIX)
        self.family("dsp")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def matrix(self, text):
        self.write("matrix.yaml", f"{textwrap.dedent(text)}\nname: Demo\ntool: .\n")

    def family(self, family):
        self.kernels("add", family=family)
        self.source("add", family=family)
        self.cmake("add_library(ops op_add.cpp)", family=family)

    def kernels(self, *names, family="dsp"):
        """Three lines for each."""
        entry = "- op: {0}.out\n  kernels:\n    - kernel_name: impl::{1}::{0}_out\n"
        file = "functions.yaml" if family == "generic" else f"functions_{family}.yaml"
        return self.write(f"backend/aot/{file}", "".join(entry.format(n, family) for n in names))

    def source(self, name, family="dsp", folder=None):
        code = f"namespace impl::{family}::native {{\nint& {name}_out(int& x) {{ return x; }}\n}}\n"
        return self.write(f"{folder or f'backend/{family}/operators'}/op_{name}.cpp", code)

    def cmake(self, text, family="dsp"):
        return self.write(f"backend/{family}/operators/CMakeLists.txt", text)

    def findings(self):
        return audit(load(self.root / "matrix.yaml")).findings

    def rules(self):
        """The rule of each finding, in brackets for a note."""
        return [f"({f.rule})" if f.severity == "note" else f.rule for f in self.findings()]


@pytest.fixture
def tree(tmp_path, monkeypatch):
    root = tmp_path / "mon dépôt"
    root.mkdir()
    monkeypatch.chdir(root)
    return Tree(root)
