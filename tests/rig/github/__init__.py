"""GitHub on this machine: its own runner, parser and clients, and stand-ins for its servers.

    with hub.running(disk, Bundle(folder)) as github:
        github.serve("acme/firmware", project)
        results = github.push("acme/firmware").run().results

Run it as root, through scripts/isolated.
"""
