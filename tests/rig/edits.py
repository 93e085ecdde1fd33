"""The project in tests/differential, and every kind of edit that could fool a cache or a base."""

import os
import re
import shutil

from rig import REPOSITORY
from rig.git import commit_all, git

LARGEST = 300  # of the numbers that edits write, most of which are sizes in bytes


class Project:
    def __init__(self, folder, build_tool, random):
        self.root, self.random = folder / "project", random
        self._library, releases = folder / "library", folder / "releases"
        self.variables = {"VARIABLE": "1", "RELEASES": str(releases)}

        releases.mkdir()
        for version in range(1, LARGEST + 1):
            (releases / f"{version}.h").write_text(f"#define FETCHED {version}\n")
        self._library.mkdir()
        (self._library / "library.h").write_text("#define LIBRARY 1\n")
        commit_all(self._library)

        shutil.copytree(REPOSITORY / "tests/differential/project", self.root)
        (self.root / f"{build_tool}.yaml").rename(self.root / "matrix.yaml")
        (self.root / "board/linked.h").symlink_to("small.h")
        git(self.root, "init", "--quiet")
        git(self.root, "submodule", "--quiet", "add", self._library, "library")

    def number(self):
        return self.random.randint(2, LARGEST)

    def renumber(self, name, after):
        """Change the number that follows a pattern in a file."""
        file = self.root / name
        text, count = re.subn(rf"({after})\d+", rf"\g<1>{self.number()}", file.read_text(), count=1)
        assert count
        file.write_text(text)

    def add_or_delete(self, name, text):
        if (file := self.root / name).exists():
            file.unlink()
        else:
            file.write_text(text)

    def release_library(self):
        (self._library / "library.h").write_text(f"#define LIBRARY {self.number()}\n")
        return commit_all(self._library)


def source(project):
    project.renumber("src/main.c", r"table\[")


def spacing(project):
    """Only the columns in the debug information change."""
    file = project.root / "src/optional.c"
    file.write_text(re.sub("char +", "char" + " " * project.number(), file.read_text()))


def same_size_and_date(project):
    file = project.root / "sdk/ring.c"
    before = file.stat()
    file.write_text(re.sub(r"\{(\d)\}", lambda old: f"{{{int(old[1]) % 9 + 1}}}", file.read_text()))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def header(project):
    project.renumber("sdk/pins.h", "PINS ")


def header_that_hides_another(project):
    project.add_or_delete("board/pins.h", f"#define PINS {project.number()}\n")


def header_that_is_only_asked_about(project):
    project.add_or_delete("board/feature.h", "")


def included_c_file(project):
    project.renumber("sdk/ring.c", r"ring\[")


def assembler_include(project):
    project.renumber("assets/gain.inc", "fill ")


def embedded_asset(project):
    name = project.random.choice(["assets/model.raw", "assets/logo.raw"])
    size = project.random.choice([project.number(), 9000])  # the larger one breaks the limit
    (project.root / name).write_bytes(project.random.randbytes(size))


def linker_script(project):
    project.renumber("board.ld", "heap_size = ")


def build_file(project):
    project.renumber("Makefile", "EXTRA = ")
    project.renumber("CMakeLists.txt", "EXTRA ")


def added_or_deleted_source(project):
    name = project.random.choice(["uart", "timer"])
    project.add_or_delete(f"src/{name}.c", f"char {name}[{project.number()}] = {{1}};\n")


def renamed_source(project):
    (file,) = project.root.glob("src/*inline.c")
    file.rename(file.with_name(f"{project.number()}_inline.c"))


def mode(project):
    file = project.root / "tools/switch"
    file.chmod(file.stat().st_mode ^ 0o111)


def link(project):
    file = project.root / "board/linked.h"
    target = "large.h" if file.readlink().name == "small.h" else "small.h"
    file.unlink()
    file.symlink_to(target)


def matrix_option(project):
    project.renumber("matrix.yaml", "OPTION(?:=|: )")


def variable(project):
    project.variables["VARIABLE"] = str(project.number())


def fetched_dependency(project):
    project.renumber("deps.lock", "^")


def submodule(project):
    commit = project.release_library()
    git(project.root / "library", "fetch", "--quiet")
    git(project.root / "library", "checkout", "--quiet", commit)


def unread_file(project):
    (project.root / "README.md").write_text(f"Version {project.number()}\n")


EDITS = [
    *(source, spacing, same_size_and_date, included_c_file, assembler_include, embedded_asset),
    *(header, header_that_hides_another, header_that_is_only_asked_about),
    *(linker_script, build_file, matrix_option, variable, fetched_dependency, submodule),
    *(added_or_deleted_source, renamed_source, mode, link, unread_file),
]

# Each of these new files fails the job, and the next step deletes it.
FAULTS = {
    "src/pins.h": "#error this hides the SDK's header\n",
    "board/ring.c": "#error this hides the included file\n",
    "src/twice.c": "char table[1] = {2};\n",
    "src/crash.c": "__attribute__((constructor)) void crash(void) { __builtin_trap(); }\n",
}
