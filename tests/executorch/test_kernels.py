import pytest

LIST = "backend/aot/functions_dsp.yaml"
ADD = "backend/dsp/operators/op_add.cpp"


def test_a_tree_in_order_has_no_finding(tree):
    assert tree.findings() == []


def test_names_the_source_that_cmake_leaves_out(tree):
    tree.kernels("add", "mul")
    tree.source("mul")
    assert list(map(str, tree.findings())) == [
        f"{LIST}:6: impl::dsp::native::mul_out is defined in a source that dsp does not compile: "
        "add backend/dsp/operators/op_mul.cpp to backend/dsp/operators/CMakeLists.txt"
    ]


@pytest.mark.parametrize("folder", ["kernels/portable/cpu", "backend/shared"])
def test_finds_an_unlisted_source_outside_the_family(tree, folder):
    tree.kernels("add", "mul")
    tree.source("mul", folder=folder)
    (finding,) = tree.findings()
    assert f"add {folder}/op_mul.cpp to" in finding.message


@pytest.mark.parametrize(
    ("code", "rule", "words"),
    [
        ("", "undefined-kernel", "impl::dsp::native::add_out is defined nowhere"),
        ("namespace impl::dsp::native { int add_out(); }", "undefined-kernel", "nowhere"),
        ("namespace impl::dsp { void add_out() {} }", "wrong-namespace", "impl::dsp::add_out"),
        ("namespace impl::dsp::native { static void add_out() {} }", "hidden-kernel", "static"),
        ("namespace impl::dsp::native { namespace { void add_out() {} } }", "hidden-kernel", "unn"),
    ],
)
def test_says_why_a_kernel_is_not_there(tree, code, rule, words):
    tree.write(ADD, code)
    (finding,) = tree.findings()
    assert (finding.rule, finding.line, finding.severity) == (rule, 3, "error")
    assert words in finding.message


def test_a_doubled_namespace_comes_with_its_cure(tree):
    tree.write(LIST, "- op: add.out\n  kernels: [{kernel_name: impl::dsp::native::add_out}]")
    (finding,) = tree.findings()
    assert finding.rule == "doubled-namespace"
    assert finding.message.endswith("write impl::dsp::add_out")


def test_follows_a_macro_into_a_header_named_from_above_the_root(tree):
    tree.write("util/define.h", "#define DEFINE(name) void name##_out() {}")
    tree.write(ADD, "#include <repo/util/define.h>\nnamespace impl::dsp::native { DEFINE(add) }")
    assert tree.rules() == []
    tree.write(ADD, "#include <repo/util/define.h>\nnamespace impl::dsp::native { DEFINE(sub) }")
    assert tree.rules() == ["undefined-kernel"]


def test_uses_the_include_folders_and_definitions_of_cmake(tree):
    tree.cmake("""
        add_library(ops op_add.cpp)
        target_include_directories(ops PRIVATE ../include)
        target_compile_definitions(ops PRIVATE FAMILY=dsp)
    """)
    tree.write("backend/dsp/include/open.h", "#define OPEN namespace impl::FAMILY::native {")
    tree.write(ADD, "#include <open.h>\nOPEN void add_out() {} }")
    assert tree.rules() == []


def test_a_definition_may_be_in_an_included_header(tree):
    tree.source("add").rename(tree.root / "backend/dsp/operators/add.h")
    tree.write(ADD, '#include "add.h"')
    assert tree.rules() == []


def test_a_macro_from_outside_the_checkout_is_a_note_for_its_own_kernel_only(tree):
    tree.kernels("add", "mul")
    tree.write(ADD, "#include <sdk/ops.h>\nnamespace impl::dsp::native { SDK_BINARY_OP(add) }")
    doubt, error = tree.findings()
    assert (doubt.severity, error.severity) == ("note", "error")
    assert "does not define SDK_BINARY_OP" in doubt.message


def test_an_absent_submodule_excuses_only_kernels_that_are_not_the_familys(tree):
    tree.cmake("add_library(ops op_add.cpp ../../../third-party/executorch/op_exp.cpp)")
    listed = tree.kernels("add", "mul")
    with listed.open("a") as stream:
        stream.write("- op: exp.out\n  kernels: [{kernel_name: torch::executor::exp_out}]")
    assert tree.rules() == ["undefined-kernel", "(unread)", "(unread)"]


def test_linking_the_portable_library_brings_its_kernels(tree):
    tree.kernels("add", "mul")
    tree.source("mul", folder="kernels/portable/cpu")
    tree.cmake("add_library(ops op_add.cpp)\ngen_operators_lib(KERNEL_LIBS ops portable_kernels)")
    assert tree.rules() == []


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("- op: add.out\n kernels: [", 2, "indentation"),
        ("op: add.out", 1, "expected a list"),
        ("", 1, "expected a list"),
        ("- kernels: [{kernel_name: f}]", 1, "either `op` or `func`"),
        ("- op: add.out", 1, "needs a list of `kernels`"),
        ("- op: add.out\n  kernels: [{arg_meta: null}]", 1, "needs a `kernel_name`"),
        ("- op: add.out\n  kernels: [{kernel_name: 'a:b'}]", 1, "not the name of a C++ function"),
        ("- op: add.out\n  kernels: [{kernel_name: a::b::c::d::f}]", 1, "more than 3 namespaces"),
        ("- func: a::f.out\n  kernels: [{kernel_name: f}]", 1, "expected `func` in the form"),
        ("- op: a\n  kernels: [{kernel_name: impl::dsp::add_out}]\n  op: b", 3, "duplicate key"),
    ],
)
def test_reports_a_malformed_list(tree, text, line, words):
    tree.write(LIST, text)
    (finding,) = tree.findings()
    assert (finding.rule, finding.file, finding.line) == ("malformed-list", LIST, line)
    assert words in finding.message


def test_one_operator_in_two_spellings_is_a_duplicate(tree):
    tree.write(
        LIST,
        """
        - op: add.out
          kernels: [{kernel_name: impl::dsp::add_out}]
        - func: aten::add.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)
          dispatch: {CPU: impl::dsp::add_out}
        """,
    )
    (finding,) = tree.findings()
    assert str(finding) == f"{LIST}:3: aten::add.out is listed twice (first on line 1)"


def test_reads_files_saved_on_windows(tree):
    tree.write(ADD, "#define F(n) \\\n  void n() {}\nnamespace impl::dsp::native { F(add_out) }\n")
    for path in filter(lambda path: path.is_file(), tree.root.rglob("*")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert tree.rules() == []


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("int x;".encode("utf-16"), "UTF-16"),
        (b'#include "op_add.cpp"', "nest more than"),
        (b"namespace a {" * 200, "nest more than"),
        (b"#define D(x) x x x x x x x x\nD(D(D(D(D(D(D(D(D(D(a))))))))))", "expands to more than"),
    ],
)
def test_a_source_that_cannot_be_read_fails(tree, content, words):
    (tree.root / ADD).write_bytes(content)
    (finding,) = tree.findings()
    assert (finding.rule, finding.file, finding.severity) == ("unreadable", ADD, "error")
    assert words in finding.message
