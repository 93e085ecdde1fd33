"""What can be checked in an ExecuTorch tree without a licence: kernel lists and models."""
