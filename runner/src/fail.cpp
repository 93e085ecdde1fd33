#include "fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

namespace runner {
namespace {

void print_error(const char* format, va_list arguments) {
  fflush(stdout);
  fputs("error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
}

}  // namespace

void report(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_error(format, arguments);
  va_end(arguments);
}

void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_error(format, arguments);
  va_end(arguments);
  exit(kExitFailure);
}

}  // namespace runner
