#include <stdio.h>

#include "crc32.h"

int main(void) {
  static const char message[] = "hello";
  printf("%s %08lx\n", message, (unsigned long)crc32(message, sizeof message - 1));
  return 0;
}
