"""The functions that the audit finds are those that a real compiler exports."""

import subprocess
from pathlib import Path

import pytest

from gen_ci.executorch.cpp.definitions import parse
from gen_ci.executorch.cpp.outline import outline
from gen_ci.executorch.cpp.preprocessor import Preprocessor
from gen_ci.executorch.files import read_text

SOURCES = {
    "namespaces": """
        namespace a { namespace b::c { void nested() {} } void after() {} }
        namespace alias = a::b;
        using namespace a;
        void top() {}
        namespace a { inline namespace v1 { void versioned() {} } }
        extern "C++" { namespace a { void linked() {} } }
    """,
    "qualified names": """
        namespace a::b { void one(); void two(); void three(); }
        void a::b::one() {}
        namespace a { void b::two() {} void a::b::three() {} }
    """,
    "heads": """
        template <class... T> struct Tuple {};
        int x;
        int& reference(int = (1, 2), Tuple<> = {}) { return x; }
        const char* const* pointer() noexcept(true) { return nullptr; }
        ::Tuple<int&, Tuple<int>> pair() { return {}; }
        auto trailing() -> int& { return x; }
        [[nodiscard]] __attribute__((noinline)) int attributed() { return 0; }
        decltype(x) typed() { return 0; }
    """,
    "not exported": """
        void declared();
        static void local() {}
        inline void inlined() {}
        constexpr int constant() { return 1; }
        template <class T> void generic() {}
        namespace { namespace a { void hidden() {} } }
        struct S { void method() {} };
        int table[] = {1, 2}, size = sizeof(table);
        auto lambda = [](int) { return 1; };
        void kept() { void inner(); }
    """,
    "comments and literals": r"""
        // void line() {} \
        void continued() {}
        /* void block() {} } */
        const char *text = "void quoted() {} \" // {", *raw = R"x(
        #define after gone
        )" void raw_text() {} )x";
        void braces() { char open = '{', quote = '"', tick = '\''; int n = 1'000; }
        void after() {}
    """,
    "conditionals": """
        #if 0
        void dead() { it's {
        #ifdef X
        void deeper() {}
        #endif
        #elif 1
        void live() {}
        #else
        void settled() {}
        #endif
        void split(int x) {
        #ifdef FAST
          if (x > 1) {
        #else
          if (x > 2) {
        #endif
          }
        }
        void after() {}
    """,
    "macros": """
        #define JOIN_(a, b) a##b
        #define JOIN(a, b) JOIN_(a, b)
        #define SUFFIX _out
        #define OPEN(space) namespace space { /* a comment
                                                 in a macro */
        #define CLOSE }
        #define KERNEL(name, ...) int JOIN(name, SUFFIX)(__VA_ARGS__) { return sizeof #name; }
        #define EACH(F) F(add, int, int) F(mul)
        #define LOCAL static
        #define same same
        #ifndef SUFFIX
        #define SUFFIX _other
        #endif
        OPEN(ops) EACH(KERNEL) CLOSE
        #undef KERNEL
        #define KERNEL(name, ...) void name##_v2_##__VA_ARGS__() {}
        KERNEL(sub) KERNEL(div, x)
        LOCAL void hidden() {}
        void same() {}
        void JOIN_(pasted, SUFFIX)() {}
    """,
    "a list included twice": """
        #define OP(name) void name##_a() {}
        #include "ops.def"
        #undef OP
        #define OP(name) void name##_b() {}
        namespace b {
        #include "ops.def"
        }
    """,
}


def exported(path):
    preprocessor = Preprocessor(lambda file: outline(read_text(Path(file))), path.parent, [], [])
    definitions = parse(preprocessor.run(path).code).definitions
    return {definition.name for definition in definitions if not definition.obstacle}


@pytest.mark.parametrize("subject", SOURCES)
def test_agrees_with_the_compiler(subject, tmp_path, need):
    source, compiled = tmp_path / "source.cpp", tmp_path / "source.o"
    source.write_text(SOURCES[subject])
    (tmp_path / "ops.def").write_text("OP(add)\nOP(mul)\n")
    subprocess.run([need("g++"), "-std=c++17", "-w", "-c", source, "-o", compiled], check=True)
    lines = subprocess.check_output([need("nm"), "--demangle", compiled], text=True).splitlines()
    functions = {line[19:].partition("(")[0] for line in lines if line[17] == "T"}
    assert functions
    assert exported(source) == functions


@pytest.mark.parametrize(
    "code",
    [
        "API Tensor& f(UNUSED Context& context) {}",
        "API void f() {}",
        "Tensor& HOT f() {}",
        'SECTION(".iram") Tensor& f() {}',
        "REGISTER(g)\nTensor& f() {}",
        "WARNINGS_OFF\nstd::tuple<Tensor&, Tensor&> f() {}",
        "#ifdef __XTENSA__\nvoid f() {}\n#endif",
        "#ifdef HOST\n#else\nvoid f() {}\n#endif",
    ],
)
def test_sees_past_macros_that_only_the_real_toolchain_has(code, tmp_path):
    source = tmp_path / "source.cpp"
    source.write_text(f"namespace a {{\n{code}\n}}")
    assert exported(source) == {"a::f"}
