#include "pte.h"

#include <string.h>

namespace runner {
namespace {

// Field ids in ExecuTorch's schema/program.fbs.
constexpr unsigned kProgramMethods = 1;
constexpr unsigned kMethodName = 0, kMethodChains = 5, kMethodOperators = 6;
constexpr unsigned kOperatorName = 0, kOperatorOverload = 1;
constexpr unsigned kChainInstructions = 2;
constexpr unsigned kInstructionKind = 0, kInstructionArguments = 1;
constexpr unsigned kCallOperator = 0;

// Two of the kinds of instruction.
constexpr unsigned kKernelCall = 1, kJump = 4;

// Offsets in the file of the optional extended header and its fields.
constexpr unsigned kHeader = 8, kHeaderLength = 12, kProgramSize = 16, kSegmentsOffset = 24,
                   kSegmentsSize = 32, kHeaderEnd = 40;

}  // namespace

bool Pte::is_whole() const {
  if (size() >= kHeaderEnd && has_text_at(kHeader, "eh00")) {
    const bool gives_segments_size = kHeader + number(kHeaderLength, 4) >= kHeaderEnd;
    const uint64_t segments_size = gives_segments_size ? number(kSegmentsSize, 8) : 0;
    if (number(kProgramSize, 8) > size() ||
        (segments_size && number(kSegmentsOffset, 8) + segments_size > size())) {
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

const char* Pte::method_name(uint32_t method) const {
  return text(child(element(methods(), method), kMethodName));
}

uint32_t Pte::find_method(const char* name) const {
  for (uint32_t method = 0; method < method_count(); ++method) {
    if (strcmp(method_name(method), name) == 0) {
      return method;
    }
  }
  return kNone;
}

Pte::Operator Pte::operator_at(uint32_t method, uint32_t index) const {
  const Position table = element(operators(method), index);
  const bool has_overload = scalar(table, kOperatorOverload, 4);
  return {text(child(table, kOperatorName)),
          has_overload ? text(child(table, kOperatorOverload)) : ""};
}

bool Pte::is_straight(uint32_t method) const {
  const Position all = instructions(method);
  for (uint32_t index = 0; index < length(all); ++index) {
    if (scalar(element(all, index), kInstructionKind, 1) == kJump) {
      return false;
    }
  }
  return length(chains(method)) == 1;
}

uint32_t Pte::operator_called(uint32_t method, uint32_t instruction) const {
  const Position table = element(instructions(method), instruction);
  if (scalar(table, kInstructionKind, 1) != kKernelCall) {
    return kNone;
  }
  return scalar(child(table, kInstructionArguments), kCallOperator, 4);
}

Pte::Position Pte::methods() const { return child(root(), kProgramMethods); }

Pte::Position Pte::operators(uint32_t method) const {
  return child(element(methods(), method), kMethodOperators);
}

Pte::Position Pte::chains(uint32_t method) const {
  return child(element(methods(), method), kMethodChains);
}

Pte::Position Pte::instructions(uint32_t method) const {
  return child(element(chains(method), 0), kChainInstructions);
}

}  // namespace runner
