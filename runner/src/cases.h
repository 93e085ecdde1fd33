#pragma once

#include <executorch/runtime/executor/program.h>

#include "model.h"
#include "options.h"

namespace runner {

// Runs a bundle's cases and prints TAP. Returns whether all passed, and ends the program if there
// is none to run.
bool run_cases(const Model& model, const executorch::runtime::Program& program,
               const Options& options);

}  // namespace runner
