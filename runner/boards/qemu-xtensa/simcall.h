// Requests to the host, which QEMU serves when it runs with `-semihosting-config enable=on`.
#pragma once

#include <errno.h>
#include <stdint.h>

enum simcall_request {
  SIMCALL_EXIT = 1,
  SIMCALL_READ = 3,
  SIMCALL_WRITE = 4,
  SIMCALL_OPEN = 5,
  SIMCALL_CLOSE = 6,
  SIMCALL_LSEEK = 19,
  SIMCALL_ARGC = 1000,
  SIMCALL_ARGV_SIZE = 1001,
  SIMCALL_ARGV = 1002,
};

static inline int simcall(enum simcall_request request, intptr_t x, intptr_t y, intptr_t z) {
  register intptr_t a2 __asm__("a2") = request;
  register intptr_t a3 __asm__("a3") = x;
  register intptr_t a4 __asm__("a4") = y;
  register intptr_t a5 __asm__("a5") = z;
  __asm__ volatile("simcall" : "+r"(a2), "+r"(a3) : "r"(a4), "r"(a5) : "memory");
  if (a2 == -1) {
    errno = a3;
  }
  return a2;
}
