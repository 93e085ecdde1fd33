"""Finds the functions that C++ sources define, with no compiler and with headers missing."""
