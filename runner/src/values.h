#pragma once

#include <executorch/runtime/core/evalue.h>

namespace runner {

// These end the program on a dtype that they do not know.

void fill_with_ones(executorch::aten::ScalarType type, void* data, size_t bytes);

// Prints `float32 [1, 4]`.
void print_type(const executorch::aten::Tensor& tensor);

// Prints the number alone.
void print_element(const executorch::aten::Tensor& tensor, size_t index);

// Prints `output 0: float32 [1, 4]`, then a line such as `  [0] 2.0` for each element.
void print_output(size_t index, const executorch::runtime::EValue& value);

}  // namespace runner
