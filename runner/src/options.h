#pragma once

namespace runner {

struct Options {
  const char* model_path = nullptr;  // null for the embedded model
  const char* method = nullptr;      // null for the model's first
};

// Ends the program on --help, and on an argument that it does not know.
Options parse_options(int argc, char** argv);

}  // namespace runner
