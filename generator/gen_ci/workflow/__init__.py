"""From a matrix to a workflow file."""
