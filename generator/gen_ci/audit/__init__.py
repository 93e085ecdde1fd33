"""What can be checked without a licence: the source tree, models and images."""
