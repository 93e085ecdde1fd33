"""From a toolchain's description to working tools: the cache, licences, the Xtensa registry."""
