#pragma once

#include <stdint.h>
#include <string.h>

struct Tensor {
  static constexpr int kMaxChannels = 8, kMaxLength = 64;

  int channels = 0;
  int length = 0;
  int8_t at[kMaxChannels][kMaxLength] = {};
};

// Returns false if the shapes do not go together.
using Kernel = bool(const Tensor& a, const Tensor& b, Tensor& out);

struct Registration {
  const char* name;
  Kernel* kernel;
};

extern const Registration registry[];  // generated from the kernel list, and ended by nulls

inline Kernel* find_kernel(const char* name) {
  const Registration* entry = registry;
  while (entry->name && strcmp(entry->name, name) != 0) {
    ++entry;
  }
  return entry->kernel;
}
