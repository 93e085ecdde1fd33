"""QEMU's trace of a test, as instructions by function, a peak stack, lines and a crash."""
