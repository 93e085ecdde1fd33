"""From a matrix to resolved jobs and their graph; events, trust, and which jobs a change needs."""
