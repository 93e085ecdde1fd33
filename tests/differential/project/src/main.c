#include "pins.h"
#include "ring.c"

const char where[] = __FILE__;
char table[1] = {1};
char pins[PINS] = {1};

int main(void) { return 0; }
