"""Where and how a job works: its folder and environment, scripts, CMake and artifacts."""
