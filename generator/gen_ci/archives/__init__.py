"""An archive's way from a server into a folder: retries, ranges, digests and unpacking."""
