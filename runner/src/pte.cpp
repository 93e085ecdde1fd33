#include "pte.h"

#include <string.h>

namespace runner {
namespace {

// Field ids in ExecuTorch's schema/program.fbs.
constexpr unsigned kProgramMethods = 1;
constexpr unsigned kMethodName = 0, kMethodOperators = 6;
constexpr unsigned kOperatorName = 0, kOperatorOverload = 1;

// Offsets in the file of the optional extended header and its fields.
constexpr unsigned kHeader = 8, kHeaderLength = 12, kProgramSize = 16, kSegmentsOffset = 24,
                   kSegmentsSize = 32, kHeaderEnd = 40;

}  // namespace

bool Pte::has_identifier() const { return size_ >= 8 && memcmp(data_ + 4, "ET12", 4) == 0; }

bool Pte::is_whole() const {
  if (size_ >= kHeaderEnd && memcmp(data_ + kHeader, "eh00", 4) == 0) {
    const bool gives_segments_size = kHeader + number(kHeaderLength, 4) >= kHeaderEnd;
    const uint64_t segments_size = gives_segments_size ? number(kSegmentsSize, 8) : 0;
    if (number(kProgramSize, 8) > size_ ||
        (segments_size && number(kSegmentsOffset, 8) + segments_size > size_)) {
      return false;
    }
  }
  // A flatbuffer is written back to front, so without that header the first method's name ends it.
  for (uint32_t method = 0; method < method_count(); ++method) {
    if (!method_name(method)) {
      return false;
    }
    for (uint32_t index = 0; index < operator_count(method); ++index) {
      const Operator found = operator_at(method, index);
      if (!found.name || !found.overload) {
        return false;
      }
    }
  }
  return methods() != 0;
}

uint32_t Pte::method_count() const { return length(methods()); }

const char* Pte::method_name(uint32_t method) const {
  return text(follow(field(element(methods(), method), kMethodName)));
}

uint32_t Pte::operator_count(uint32_t method) const { return length(operators(method)); }

Pte::Operator Pte::operator_at(uint32_t method, uint32_t index) const {
  const Position table = element(operators(method), index);
  const Position overload = field(table, kOperatorOverload);
  return {text(follow(field(table, kOperatorName))), overload ? text(follow(overload)) : ""};
}

Pte::Position Pte::methods() const { return follow(field(number(0, 4), kProgramMethods)); }

Pte::Position Pte::operators(uint32_t method) const {
  return follow(field(element(methods(), method), kMethodOperators));
}

uint64_t Pte::number(Position at, unsigned bytes) const {
  uint64_t value = 0;
  if (at < size_ && bytes <= size_ - at) {
    memcpy(&value, data_ + at, bytes);  // the runtime, too, needs a little-endian core
  }
  return value;
}

Pte::Position Pte::follow(Position at) const {
  const uint64_t distance = at ? number(at, 4) : 0;
  return distance && at + distance + 4 <= size_ ? at + distance : 0;
}

Pte::Position Pte::field(Position table, unsigned id) const {
  const Position vtable = table - static_cast<int32_t>(number(table, 4));
  const unsigned entry = 4 + 2 * id;
  const uint64_t offset = table && entry < number(vtable, 2) ? number(vtable + entry, 2) : 0;
  return offset ? table + offset : 0;
}

uint32_t Pte::length(Position vector) const { return vector ? number(vector, 4) : 0; }

Pte::Position Pte::element(Position vector, uint32_t index) const {
  return index < length(vector) ? follow(vector + 4 + 4 * Position{index}) : 0;
}

const char* Pte::text(Position string) const {
  const Position terminator = string + 4 + length(string);
  const bool fits = string && terminator < size_ && data_[terminator] == '\0';
  return fits ? reinterpret_cast<const char*>(data_ + string + 4) : nullptr;
}

}  // namespace runner
