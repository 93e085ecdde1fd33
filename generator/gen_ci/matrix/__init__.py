"""matrix.yaml: reading it, its models, and errors with positions."""
