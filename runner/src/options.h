#pragma once

#include "compare.h"

namespace runner {

struct Options {
  const char* model_path = nullptr;  // null for the embedded model
  const char* method = nullptr;      // null for a model's first, or all of a bundle's
  Tolerance tolerance;
};

// Ends the program on --help, and on an argument that it does not know.
Options parse_options(int argc, char** argv);

}  // namespace runner
