"""`gen-ci run`: which jobs to run, and taking each from its start to its result."""
