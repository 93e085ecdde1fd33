"""Running tests on a simulator, and reading the evidence in their output."""
