"""`audit`, `model` and `size` on generated inputs of the usual size, and of ten times that."""

import subprocess

from timing import GEN_CI, Command, Row, race

from gen_ci.executorch.model import Method
from rig.pte import build_model

# ExecuTorch's Cadence backend lists 296 kernels. Its families compile about 1.3 MB of C++.
FAMILIES = {"fusion_g3": 35, "generic": 96, "hifi": 113, "vision": 52}
HEADERS = 60
OPERATORS = 100
SYMBOLS = 2000

MATRIX = """\
name: Bench
tool: .
layout: {backend: backend}
cores:
  hifi4: {family: hifi, memory: {ram: {origin: 0x60000000, size: 64MiB}}}
  vision: {family: vision, memory: {ram: {origin: 0x60000000, size: 1KiB}}}
  fusion_g3: {family: fusion_g3}
stages:
  build: {cores: all, run: make}
"""
ENTRY = """\
- func: dsp::op{n}.out(Tensor input, Tensor weight, int[] stride, *, Tensor(a!) out) -> Tensor(a!)
  kernels:
    - arg_meta: null
      kernel_name: impl::{family}::op{n}_out
"""
SOURCE = """\
#include <project/runtime/header0.h>

namespace impl {{
namespace {family} {{
namespace native {{

using ::runtime::Tensor;

template <typename T>
static void helper(const T* input, T* out, int count) {{
{body}}}

{definition}

}} // namespace native
}} // namespace {family}
}} // namespace impl
"""
LOOP = """\
  // Each element is scaled, and then clamped to the range of the output's type.
  for (int i = 0; i < count; ++i) { CHECK(input[i] >= 0, "negative"); out[i] = input[i] * 2; }
"""
FUNCTION = "Tensor& {name}(Context& context, const Tensor& input, Tensor& out) {{ return out; }}"


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _tree(root, scale):
    _write(root / "matrix.yaml", MATRIX)
    for n in range(HEADERS):  # every source includes them all
        macros = "".join(f"#define MACRO_{n}_{m}(x) ((x) + {m})\n" for m in range(8))
        kernel = f"#define DEFINE_KERNEL(op) {FUNCTION.format(name='op##_out')}\n"
        text = f'#include "header{n + 1}.h"\n{macros}{kernel}inline void f{n}() {{\n{LOOP * 40}}}\n'
        _write(root / f"runtime/header{n}.h", text)
    for family, count in FAMILIES.items():
        numbers, operators = range(count * scale), root / "backend" / family / "operators"
        listed = "functions.yaml" if family == "generic" else f"functions_{family}.yaml"
        entries = (ENTRY.format(family=family, n=n) for n in numbers)
        _write(root / "backend/aot" / listed, "".join(entries))
        names = "".join(f'  "${{CMAKE_CURRENT_SOURCE_DIR}}/op{n}.cpp"\n' for n in numbers)
        _write(operators / "CMakeLists.txt", f"set(S\n{names})\nadd_library(ops ${{S}})\n")
        for n in numbers:
            definition = FUNCTION.format(name=f"op{n}_out") if n % 5 else f"DEFINE_KERNEL(op{n})"
            source = SOURCE.format(family=family, body=LOOP * 25, definition=definition)
            _write(operators / f"op{n}.cpp", source)


def _image(root, symbols):
    _write(root / "image.c", "".join(f"char table{n}[{n % 400 + 1}];\n" for n in range(symbols)))
    flags = ["-g", "-nostdlib", "-Wl,-Tbss=0x60000000,--entry=0", "-o", "image.elf"]
    subprocess.run(["xtensa-lx106-elf-gcc", "image.c", *flags], cwd=root, check=True)


def _failing(*words):
    return f"! '{GEN_CI}' {' '.join(words)}; ((PIPESTATUS == 1))"


def rows(scratch):
    for scale in (1, 10):
        root = scratch / f"audit-{scale}"
        kernels, operators, symbols = (
            n * scale for n in (sum(FAMILIES.values()), OPERATORS, SYMBOLS)
        )
        _tree(root, scale)
        names = tuple(f"dsp::op{n}.out" for n in range(operators))
        build_model(root / "model.pte", [Method("forward", names, (), ())])
        _image(root, symbols)
        commands = {
            f"audit, {kernels} kernels": [GEN_CI, "audit"],
            f"model, {operators} operators": [GEN_CI, "model", "model.pte"],
            f"model --core, {operators} operators": [GEN_CI, "model", "model.pte", "--core=hifi4"],
            f"size, {symbols} symbols": [GEN_CI, "size", "image.elf", "--core=hifi4"],
            f"size over budget, {symbols} symbols": _failing("size", "image.elf", "--core=vision"),
        }
        for work, words in commands.items():
            yield Row(work, *race(Command(words, root), runs=5))
