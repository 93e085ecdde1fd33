#pragma once

#include "flatbuffer.h"

namespace runner {

// Reads the names in a .pte file. The runtime has no call that lists a method's operators, and a
// release build of it neither verifies a file nor logs a missing kernel.
class Pte : public Flatbuffer {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Operator {
    const char* name;      // "aten::add"
    const char* overload;  // "out", or empty

    const char* separator() const { return *overload ? "." : ""; }
  };

  using Flatbuffer::Flatbuffer;

  bool has_identifier() const { return has_text_at(4, "ET12"); }
  // Whether the file is as long as its header says, and holds all of its names.
  bool is_whole() const;

  // A name is null if it lies outside the file.
  uint32_t method_count() const { return length(methods()); }
  const char* method_name(uint32_t method) const;
  uint32_t find_method(const char* name) const;  // or kNone
  uint32_t operator_count(uint32_t method) const { return length(operators(method)); }
  Operator operator_at(uint32_t method, uint32_t index) const;

  // Whether the method runs each of its instructions once, in order.
  bool is_straight(uint32_t method) const;
  // The index of the operator that an instruction of such a method calls, or kNone.
  uint32_t operator_called(uint32_t method, uint32_t instruction) const;

 private:
  Position methods() const;
  Position operators(uint32_t method) const;
  Position chains(uint32_t method) const;
  Position instructions(uint32_t method) const;
};

}  // namespace runner
