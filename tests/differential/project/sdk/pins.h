#define PINS 1
