#pragma once

#include <stddef.h>
#include <stdint.h>

namespace runner {

// Reads the names in a .pte file, with every access checked. The runtime has no call that lists a
// method's operators, and a release build of it neither verifies a file nor logs a missing kernel.
class Pte {
 public:
  struct Operator {
    const char* name;      // "aten::add"
    const char* overload;  // "out", or empty
  };

  Pte(const uint8_t* data, size_t size) : data_(data), size_(size) {}

  bool has_identifier() const;
  // Whether the file is as long as its header says, and holds all of its names.
  bool is_whole() const;

  // A name is null if it lies outside the file.
  uint32_t method_count() const;
  const char* method_name(uint32_t method) const;
  uint32_t operator_count(uint32_t method) const;
  Operator operator_at(uint32_t method, uint32_t index) const;

 private:
  // An offset in the file. Whatever is absent or out of bounds is at 0, and reads as nothing.
  using Position = uint64_t;

  uint64_t number(Position at, unsigned bytes) const;
  Position follow(Position at) const;
  Position field(Position table, unsigned id) const;
  uint32_t length(Position vector) const;
  Position element(Position vector, uint32_t index) const;
  const char* text(Position string) const;
  Position methods() const;
  Position operators(uint32_t method) const;

  const uint8_t* data_;
  size_t size_;
};

}  // namespace runner
