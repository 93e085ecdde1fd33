#pragma once

#include <executorch/runtime/core/memory_allocator.h>
#include <string.h>

#include "fail.h"

#ifdef RUNNER_IS_SANITIZED
#include <malloc.h>

#include <vector>
#endif

namespace runner {

// A fixed arena that ends the program when it runs out, and names the option that enlarges it. The
// runtime would give only an error code, and some kernels would not check at all.
class Pool final : public executorch::runtime::MemoryAllocator {
 public:
  static constexpr size_t kTensorAlignment = 16;

  template <size_t Size>
  Pool(const char* option, uint8_t (&storage)[Size])
      : MemoryAllocator(Size, storage), option_(option) {}

  void* allocate(size_t bytes, size_t alignment = kDefaultAlignment) override {
    void* memory = MemoryAllocator::allocate(bytes, alignment);
    if (!memory) {
      exhausted(bytes);
    }
#ifdef RUNNER_IS_SANITIZED  // the arena only keeps count, and ASan guards each block apart
    memory = blocks_.emplace_back(memalign(alignment, bytes));
#endif
    return memory;
  }

#ifdef RUNNER_IS_SANITIZED
  void reset() override {
    MemoryAllocator::reset();
    for (; !blocks_.empty(); blocks_.pop_back()) {
      free(blocks_.back());
    }
  }
#endif

  // Takes the model's 64-bit size, which a 32-bit size_t would wrap. The memory is cleared, so that
  // a kernel that writes nothing cannot pass on what an earlier case left there.
  uint8_t* allocate_tensor(uint64_t bytes) {
    if (bytes > size()) {
      exhausted(bytes);
    }
    return static_cast<uint8_t*>(memset(allocate(bytes, kTensorAlignment), 0, bytes));
  }

 private:
  [[noreturn]] void exhausted(uint64_t bytes) const {
    fail("a pool of %lu bytes is exhausted by a request for %llu: build with a larger %s",
         static_cast<unsigned long>(size()), static_cast<unsigned long long>(bytes), option_);
  }

  const char* option_;
#ifdef RUNNER_IS_SANITIZED
  std::vector<void*> blocks_;
#endif
};

}  // namespace runner
