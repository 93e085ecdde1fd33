// The few parts of libstdc++ that its headers call. Without exceptions, each failure aborts.
#include <stdio.h>
#include <stdlib.h>

[[noreturn]] static void fail(const char* what) {
  fputs("C++ runtime failure: ", stderr);
  fputs(what, stderr);
  fputc('\n', stderr);
  abort();
}

void* operator new(size_t size) {
  void* memory = malloc(size ? size : 1);
  return memory ? memory : (fail("out of memory"), nullptr);
}
void* operator new[](size_t size) { return operator new(size); }
void operator delete(void* memory) noexcept { free(memory); }
void operator delete[](void* memory) noexcept { free(memory); }
void operator delete(void* memory, size_t) noexcept { free(memory); }
void operator delete[](void* memory, size_t) noexcept { free(memory); }

extern "C" void __cxa_pure_virtual() { fail("call of a pure virtual function"); }

namespace std {
void __throw_bad_alloc() { fail("out of memory"); }
void __throw_bad_array_new_length() { fail("bad array length"); }
void __throw_bad_function_call() { fail("call of an empty std::function"); }
void __throw_length_error(const char* what) { fail(what); }
void __throw_logic_error(const char* what) { fail(what); }
void __throw_out_of_range(const char* what) { fail(what); }
void __throw_out_of_range_fmt(const char* what, ...) { fail(what); }
}  // namespace std
