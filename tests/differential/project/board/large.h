#define LINKED 90
