// Kernels register themselves from static constructors, so these must run.
#include <stdio.h>

struct Announcer {
  explicit Announcer(const char* name) : name(name) { printf("+%s ", name); }
  virtual ~Announcer() { printf("-%s ", name); }
  const char* name;
};

static Announcer global("static");

int main() { delete new Announcer("heap"); }
