#include "flatbuffer.h"

#include <string.h>

namespace runner {

bool Flatbuffer::has_text_at(Position at, const char (&text)[5]) const {
  return at + 4 <= size_ && memcmp(data_ + at, text, 4) == 0;
}

uint64_t Flatbuffer::number(Position at, unsigned bytes) const {
  uint64_t value = 0;
  if (at < size_ && bytes <= size_ - at) {
    memcpy(&value, data_ + at, bytes);  // the runtime, too, needs a little-endian core
  }
  return value;
}

uint64_t Flatbuffer::scalar(Position table, unsigned id, unsigned bytes) const {
  const Position at = field(table, id);
  return at ? number(at, bytes) : 0;
}

Flatbuffer::Position Flatbuffer::element(Position vector, uint32_t index) const {
  return index < length(vector) ? follow(vector + 4 + 4 * Position{index}) : 0;
}

const uint8_t* Flatbuffer::items(Position vector, unsigned width) const {
  const bool fits = vector && vector + 4 + Position{length(vector)} * width <= size_;
  return fits ? data_ + vector + 4 : nullptr;
}

const char* Flatbuffer::text(Position string) const {
  const Position terminator = string + 4 + length(string);
  const bool fits = string && terminator < size_ && data_[terminator] == '\0';
  return fits ? reinterpret_cast<const char*>(data_ + string + 4) : nullptr;
}

Flatbuffer::Position Flatbuffer::field(Position table, unsigned id) const {
  const Position vtable = table - static_cast<int32_t>(number(table, 4));
  const unsigned entry = 4 + 2 * id;
  const uint64_t offset = table && entry < number(vtable, 2) ? number(vtable + entry, 2) : 0;
  return offset ? table + offset : 0;
}

Flatbuffer::Position Flatbuffer::follow(Position at) const {
  const uint64_t distance = at ? number(at, 4) : 0;
  return distance && at + distance + 4 <= size_ ? at + distance : 0;
}

}  // namespace runner
