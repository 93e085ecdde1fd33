// Each build runs the function that CASE names. A comment marks a line that a test looks for.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))

volatile int zero;
volatile int* volatile nowhere = (int*)0xf1000000;
void (*volatile no_function)(void);

APART void thousand_nops(void) { __asm__ volatile(".rept 1000\nnop\n.endr"); }
APART void no_nops(void) { __asm__ volatile(""); }

APART void counted(void) {
  for (int round = 0; round < 7; round++) {
    thousand_nops();  // seven times
    no_nops();
  }
  if (zero) {
    puts("never");  // never
  }
}

APART void fill(int size) {
  volatile char bytes[SIZE];
  for (int index = 0; index < size; index++) {
    bytes[index] = 1;
  }
}

APART void array(void) {
  static jmp_buf back;
  fill(SIZE);
  if (!setjmp(back)) {
    longjmp(back, 1);
  }
}

APART void fill_variable(int size) {
  volatile char bytes[size];
  bytes[0] = 1;
}

APART void variable_array(void) { fill_variable(SIZE); }

APART void beside_a_heap(void) {
  nowhere = malloc(900);
  volatile char bytes[SIZE + zero];
  for (int index = 0; index < SIZE; index++) {
    bytes[index] = 1;
  }
}

APART void short_branch(void) {
  if (zero == 7) {
    zero = 3;  // conditional
  }
}

APART void bad_store(void) {
  zero = 1;
  *nowhere = 1;  // bad_store
  zero = 2;      // after the crash
}

APART void bad_call(void) {
  no_function();  // bad_call
  zero = 2;
}

APART void bad_instruction(void) {
  zero = 1;
  __asm__ volatile(ILLEGAL);  // bad_instruction
  zero = 2;
}

APART void bad_copy(void) {
  memset((void*)nowhere, 1, 100 + zero);  // bad_copy
  zero = 2;
}

#ifdef __arm__
APART void lock_up(void) {  // the fault's handler has no stack either
  __asm__ volatile("mov sp, %0\n push {r0}" : : "r"(nowhere));
}
#endif

// As start-up code does, so that a debugger can find the stack's peak.
APART void painted(void) {
  char here;
  for (volatile char* byte = &here - 1900; byte < &here - 64; byte++) {
    *byte = 0x5a;
  }
}

APART void hang(void) {
  while (!zero) {}  // hang
}

APART void plain_failure(void) { zero = 1; }

int main(void) {
  CASE();
  puts("the end");
  return zero;
}
