"""Compares the size and speed of a job with those of the same job at a base commit."""
