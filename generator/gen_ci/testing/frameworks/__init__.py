"""One reader for each test framework. Each turns a program's output into cases."""
