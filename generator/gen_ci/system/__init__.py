"""What any program needs of its machine: git, files, text and child processes."""
