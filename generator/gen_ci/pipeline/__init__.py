"""From a matrix to resolved jobs and their graph; events and trust."""
