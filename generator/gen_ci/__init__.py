"""GitHub Actions workflows for embedded cores with licensed toolchains."""
