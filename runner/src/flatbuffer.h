#pragma once

#include <stddef.h>
#include <stdint.h>

namespace runner {

// Reads a flatbuffer in place, with every access checked against the end of the file.
class Flatbuffer {
 public:
  // An offset in the file. Whatever is absent or out of bounds is at 0, and reads as nothing.
  using Position = uint64_t;

  Flatbuffer(const uint8_t* data, size_t size) : data_(data), size_(size) {}

  const uint8_t* data() const { return data_; }
  size_t size() const { return size_; }

 protected:
  bool has_text_at(Position at, const char (&text)[5]) const;
  uint64_t number(Position at, unsigned bytes) const;

  Position root() const { return number(0, 4); }
  // A field that is a number, and one that is a table, vector or string.
  uint64_t scalar(Position table, unsigned id, unsigned bytes) const;
  Position child(Position table, unsigned id) const { return follow(field(table, id)); }

  uint32_t length(Position vector) const { return vector ? number(vector, 4) : 0; }
  Position element(Position vector, uint32_t index) const;
  // These are null unless the whole vector or string is in the file.
  const uint8_t* items(Position vector, unsigned width) const;
  const char* text(Position string) const;

 private:
  Position field(Position table, unsigned id) const;
  Position follow(Position at) const;

  const uint8_t* data_;
  size_t size_;
};

}  // namespace runner
