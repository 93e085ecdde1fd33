"""What a pull request is told."""

import json
import re
import subprocess

from rig.git import commit_all

SUM = """\
#include <stdio.h>
volatile int rounds = 100, odd;

__attribute__((noipa)) int add_up() {
  int sum = 0;
  for (int n = 0; n < rounds; n++) sum += n * rounds;
  return sum;
}

namespace dsp {
__attribute__((noipa)) int buffer(int size) {
  volatile char bytes[200];
  for (int n = 0; n < size; n++) bytes[n] = n;
  return bytes[size - 1];
}
}

int main() {
  add_up();
  dsp::buffer(10);
  puts("the end");
}
"""
BRANCHES = """\
  if (odd == ODD) {
    printf("only in one shard: %d\\n", odd);
  }
  if (odd == 7) {
    printf("in no shard\\n");
    odd = 1;
  }
  puts("the end");
"""


def test_a_slower_function_and_a_larger_frame_are_named(project, run, tmp_path):
    source = tmp_path / "sum.cpp"
    source.write_text(SUM)
    program = "-fno-exceptions -x c++ sum.cpp -x none"
    project({"one": program, "two": program}, compare={"cycles": "1%", "stack": 64})
    commit_all(tmp_path)
    source.write_text(f"// Moves every line.\n{SUM}")
    result = run("--against", "HEAD")
    assert result.returncode == 0, result.log
    assert "the instructions of 2 tests or the stack of 2 tests." in result.stdout

    source.write_text(SUM.replace("  int sum", "  volatile int sum").replace("[200]", "[600]"))
    result = run("--against", "HEAD")
    assert result.returncode == 1
    slower = r"instructions .*over the limit of 1%; \+\d+ in add_up\(\); also in 1 other test"
    assert re.search(slower, result.stdout), result.stdout
    assert re.search(r"\+400 .*limit of 64; \+400 in dsp::buffer\(int\);", result.stdout)


def test_only_a_line_that_no_shard_ran_gets_a_notice(project, run, gen_ci, need, tmp_path):
    source = tmp_path / "sum.cpp"
    source.write_text(SUM)
    program = "-fno-exceptions -x c++ sum.cpp -x none"
    project({"one": f"{program} -DODD=0", "two": f"{program} -DODD=1"}, shards=2)
    commit_all(tmp_path)
    source.write_text(SUM.replace('  puts("the end");\n', BRANCHES))
    result = run("--against", "HEAD")
    assert result.returncode == 0, result.log
    assert re.search(r"No profiled test ran 2 of the \d changed .*: sum.cpp:25-26\.", result.stdout)
    merged = "gen-ci-out/reports/coverage.info"
    assert "DA:22,1\n" in (tmp_path / merged).read_text()
    subprocess.run([need("lcov"), "--summary", merged], cwd=tmp_path, check=True)

    assert gen_ci().returncode == 0
    workflow = next(tmp_path.glob(".github/workflows/*.yml")).read_text()
    assert f"path: {merged}" in workflow
    jobs = re.search(r"(?s)\n  result:.*?needs:(.*?)\n    \w", workflow)[1]
    needs = {job: {"result": "success"} for job in re.findall(r"\w[\w-]*", jobs)}
    env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": tmp_path, "NEEDS": json.dumps(needs)}
    notices = re.findall("::notice.*", gen_ci("job", "result", env=env).stderr)
    assert notices == ["::notice file=sum.cpp,line=25,endLine=26::No profiled test ran these lines"]

    next(tmp_path.glob("gen-ci-out/reports/*/result.json")).unlink()
    result = gen_ci("job", "result", env=env)
    assert "::notice" not in result.stderr
    assert "The changed lines are not judged" in result.stdout
