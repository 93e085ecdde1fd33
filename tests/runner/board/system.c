// Uses the service that its first argument names.
#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int copy(const char* from, const char* to, const char* mode) {
  FILE* source = fopen(from, "rb");
  if (!source) {
    puts(strerror(errno));
    return 1;
  }
  fseek(source, 0, SEEK_END);
  size_t size = ftell(source);
  rewind(source);
  char* data = malloc(size);
  FILE* target = fopen(to, mode);
  return fwrite(data, 1, fread(data, 1, size, source), target) != size || fclose(target);
}

int main(int argc, char** argv) {
  const char* service = argv[1];
  if (!strcmp(service, "echo")) {
    for (int i = 2; i < argc; i++) printf("<%s>", argv[i]);
    printf(" %.3f %lld", argc / 8.0, 1ll << 40);  // no newline: exit must flush
    return 0;
  }
  if (!strcmp(service, "exit")) return atoi(argv[2]);
  if (!strcmp(service, "copy")) return copy(argv[2], argv[3], argv[4]);

  printf("before");
  volatile intptr_t zero = 0;
  if (!strcmp(service, "unaligned")) return *(volatile int*)((char*)argv + zero + 1);
  if (!strcmp(service, "null")) return *(volatile int*)zero;
  if (!strcmp(service, "jump")) ((void (*)(void))zero)();
  if (!strcmp(service, "divide")) return argc / zero;
  if (!strcmp(service, "assert")) assert(zero);
  return 0;
}
