"""Running a stage: commands, CMake, tests on a simulator, verdicts, reports and artifacts."""
