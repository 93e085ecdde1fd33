// The way into main, and the way out after a crash.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "simcall.h"

#define EXIT_CRASHED 139  // what a shell reports for a segmentation fault

int main(int argc, char** argv);
void __libc_init_array(void);

extern char* board_arguments[];  // memory.ld places both
extern char board_arguments_end[];

_Noreturn void board_start(void) {
  if (simcall(SIMCALL_ARGV_SIZE, 0, 0, 0) > board_arguments_end - (char*)board_arguments) {
    fputs("The arguments do not fit in the board's memory for them.\n", stderr);
    _exit(EXIT_FAILURE);
  }
  simcall(SIMCALL_ARGV, (intptr_t)board_arguments, 0, 0);
  __libc_init_array();
  exit(main(simcall(SIMCALL_ARGC, 0, 0, 0), board_arguments));
}

static const char* cause_name(unsigned cause) {
  switch (cause) {
    case 0: return "IllegalInstructionCause";
    case 2: return "InstructionFetchErrorCause";
    case 3: return "LoadStoreErrorCause";
    case 9: return "LoadStoreAlignmentCause";
    case 14: return "InstrPIFAddrErrorCause";
    case 15: return "LoadStorePIFAddrErrorCause";
    case 20: return "InstFetchProhibitedCause";
    case 28: return "LoadProhibitedCause";
    case 29: return "StoreProhibitedCause";
    default: return "UnknownCause";
  }
}

// Formats by hand, so that a program without printf does not pay for it.
static void report_number(const char* label, unsigned number) {
  fputs(label, stderr);
  for (int shift = 28; shift >= 0; shift -= 4) {
    fputc("0123456789abcdef"[number >> shift & 15], stderr);
  }
}

_Noreturn void board_report_crash(unsigned cause, unsigned pc, unsigned address) {
  static int crashes;
  if (crashes++ == 0) {  // the report itself may crash, if the program overwrote the streams
    fflush(stdout);
    fputs("\nUnhandled user exception: ", stderr);
    fputs(cause_name(cause), stderr);
    report_number(", cause 0x", cause);
    report_number(", pc 0x", pc);
    report_number(", address 0x", address);
    fputc('\n', stderr);
  }
  _exit(EXIT_CRASHED);
}
