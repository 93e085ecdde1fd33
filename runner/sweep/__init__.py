"""The cases of the operator sweep, and their export. This runs under ExecuTorch's Python."""
