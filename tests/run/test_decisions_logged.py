"""What the verbose mode shows of a job."""

import logging

from gen_ci.cli.main import main

MATRIX = """
    stages:
      s:
        secrets: TOKEN
        env: {MODE: fast, HEADER: "Bearer $ENV{TOKEN}"}
        run: touch made
        tests: {t: {program: say, args: "$ENV{TOKEN}", expect: {contains: "-"}}}
"""


def test_it_shows_commands_variables_and_files_but_no_secret(
    write_matrix, write, tmp_path, monkeypatch, caplog
):
    write_matrix(MATRIX)
    write("say", "#!/bin/sh\necho $1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.setenv("TOKEN", "it's-a-secret")
    monkeypatch.setattr("sys.argv", ["gen-ci", "run"])
    caplog.set_level(logging.DEBUG, "gen_ci")
    for text in ("old", "new"):
        write("notes.txt", text)
        assert main() == 0
    for shown in (
        "s: MODE=fast",
        "s: HEADER='Bearer ***'",
        "edited notes.txt",
        "removed gen-ci-out/, made",
        f"s: in {tmp_path}/gen-ci-out/jobs/s/{tmp_path.name}: ./say '***'",
    ):
        assert shown in caplog.text
    assert "a-secret" not in caplog.text
