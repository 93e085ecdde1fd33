"""Which jobs an event and its changed files need."""
