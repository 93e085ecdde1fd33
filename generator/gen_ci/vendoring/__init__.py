"""The gen-ci that is running, and the one that jobs install: `init`, `upgrade` and their check."""
