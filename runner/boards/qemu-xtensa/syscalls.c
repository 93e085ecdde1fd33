// What picolibc needs from a system: the standard streams, the host's files, and exit.
#include <fcntl.h>
#include <signal.h>
#include <stdio-bufio.h>
#include <unistd.h>

#include "simcall.h"

// QEMU hands the flags to the host as they are, so these are Linux's.
enum { HOST_O_CREAT = 0100, HOST_O_EXCL = 0200, HOST_O_TRUNC = 01000, HOST_O_APPEND = 02000 };

int open(const char* path, int flags, ...) {
  int host_flags = (flags & O_ACCMODE) | (flags & O_CREAT ? HOST_O_CREAT : 0) |
                   (flags & O_EXCL ? HOST_O_EXCL : 0) | (flags & O_TRUNC ? HOST_O_TRUNC : 0) |
                   (flags & O_APPEND ? HOST_O_APPEND : 0);
  return simcall(SIMCALL_OPEN, (intptr_t)path, host_flags, 0666);
}

int close(int file) { return simcall(SIMCALL_CLOSE, file, 0, 0); }

ssize_t read(int file, void* data, size_t size) {
  return simcall(SIMCALL_READ, file, (intptr_t)data, size);
}

ssize_t write(int file, const void* data, size_t size) {
  return simcall(SIMCALL_WRITE, file, (intptr_t)data, size);
}

off_t lseek(int file, off_t offset, int whence) {
  return simcall(SIMCALL_LSEEK, file, offset, whence);
}

void _exit(int code) {
  fflush(stdout);
  fflush(stderr);
  for (;;) {
    simcall(SIMCALL_EXIT, code, 0, 0);
  }
}

// abort() and a failed assert() end here.
pid_t getpid(void) { return 1; }

int kill(pid_t process, int signal) {
  (void)process;
  _exit(128 + signal);
}

#define STANDARD_STREAM(name, number, direction)                                          \
  static char name##_buffer[256];                                                         \
  static struct __file_bufio name##_stream = FDEV_SETUP_BUFIO(                            \
      number, name##_buffer, sizeof name##_buffer, read, write, lseek, close, direction, __BLBF); \
  FILE* const name = &name##_stream.xfile.cfile.file

STANDARD_STREAM(stdin, STDIN_FILENO, __SRD);
STANDARD_STREAM(stdout, STDOUT_FILENO, __SWR);
STANDARD_STREAM(stderr, STDERR_FILENO, __SWR);
