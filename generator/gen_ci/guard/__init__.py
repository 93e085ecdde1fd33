"""Secrets and private files, and the search for them in all that a job prints or uploads."""
