#pragma once

#include <executorch/runtime/core/evalue.h>

#include "flatbuffer.h"
#include "pool.h"
#include "pte.h"

namespace runner {

// Reads a .bpte file: a program, and a suite of cases for each of some of its methods. ExecuTorch's
// own reader needs its devtools built, and says only whether a case matched.
class Bundle : public Flatbuffer {
 public:
  // A case's inputs, or its expected outputs.
  struct Values {
    Position vector;
    uint32_t count;
  };

  struct Case {
    Values inputs, expected;
  };

  using Flatbuffer::Flatbuffer;

  bool has_identifier() const { return has_text_at(4, "BP08"); }
  // Whether every case lies in the file and makes sense. Everything below relies on that.
  bool is_whole() const;

  Pte program() const;
  uint32_t suite_count() const { return length(suites()); }
  const char* method_name(uint32_t suite) const;
  uint32_t case_count(uint32_t suite) const { return length(cases(suite)); }
  Case case_at(uint32_t suite, uint32_t index) const;

  // A tensor's description goes in `pool`, and its elements stay in the file.
  executorch::runtime::EValue value(Values values, uint32_t index, Pool& pool) const;

 private:
  Position suites() const;
  Position cases(uint32_t suite) const;
  Values values_of(Position test_case, unsigned id) const;
  bool is_whole_value(Position value) const;
  bool is_whole_tensor(Position tensor) const;
  executorch::aten::Tensor tensor_at(Position tensor, Pool& pool) const;
};

}  // namespace runner
