"""What a job does in its folder: scripts, CMake, ccache, Python and artifacts."""
