"""Stand-ins for the west commands that come from Zephyr's own tree."""

import os
import subprocess

from west.commands import WestCommand


class NothingToInstall(WestCommand):
    def __init__(self):
        super().__init__(type(self).__name__.lower(), "", "a stand-in", accepts_unknown_args=True)

    def do_add_parser(self, parser_adder):
        return parser_adder.add_parser(self.name)

    def do_run(self, args, unknown):
        pass


class Packages(NothingToInstall):
    pass


class Sdk(NothingToInstall):
    pass


class Build(WestCommand):
    def __init__(self):
        super().__init__("build", "", "a stand-in")

    def do_add_parser(self, parser_adder):
        parser = parser_adder.add_parser(self.name)
        parser.add_argument("-b", choices=["mps3/corstone300/fvp"], required=True)
        parser.add_argument("source")
        parser.add_argument("options", nargs="*")
        return parser

    def do_run(self, args, unknown):
        board = f"{os.environ['GEN_CI_RUNNER']}/boards/qemu-xtensa/toolchain.cmake"
        configure = ["cmake", "-GNinja", "-S", args.source, "-B", "build", "--toolchain", board]
        subprocess.run([*configure, *args.options], check=True)
        subprocess.run(["cmake", "--build", "build"], check=True)
