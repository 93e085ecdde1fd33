#define LINKED 1
