"""From a core's name to a working toolchain: credentials, download, unpacking, cache, registry."""
