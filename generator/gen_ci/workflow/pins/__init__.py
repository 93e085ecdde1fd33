"""Actions pinned to commits: gen-ci's own, the matrix's, and the bumps of bots."""
