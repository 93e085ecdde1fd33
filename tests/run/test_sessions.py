"""A short test's leftover processes are found without a look at every process of the machine."""

import os
import signal
import subprocess

import pytest

from gen_ci.system.sessions import groups_in


@pytest.mark.parametrize("age", [0, 60])
def test_a_process_that_left_its_group_and_its_output_is_found(age):
    script = "set -m; sleep 60 >/dev/null & echo $!"
    with subprocess.Popen(
        ["bash", "-c", script], stdout=subprocess.PIPE, start_new_session=True
    ) as leader:
        left = int(leader.stdout.read())
    try:
        assert groups_in(leader.pid, age) == {left}
    finally:
        os.kill(left, signal.SIGKILL)
