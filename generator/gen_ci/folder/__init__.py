"""A job's clean folder, and the sources that fill it."""
