"""matrix.yaml: its models, its reader and its job graph."""
