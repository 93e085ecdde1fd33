/* Prints each argument on a line, except for those that ask it to misbehave. */
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (!strcmp(argv[i], "exit-1")) return 1;
    while (!strcmp(argv[i], "hang")) fflush(stdout);
    puts(argv[i]);
  }
  return 0;
}
