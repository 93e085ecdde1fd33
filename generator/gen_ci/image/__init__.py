"""Linked ELF images, and the memory that they take."""
