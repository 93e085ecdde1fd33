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
    write_matrix, write, tmp_path, folder_of, monkeypatch, caplog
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
        "s: starts clean, since the run is not incremental",
        f"s: copied to {folder_of('s').resolve()}: notes.txt",
        f"s: in {folder_of('s').resolve()}: ./say '***'",
    ):
        assert shown in caplog.text
    assert "a-secret" not in caplog.text
