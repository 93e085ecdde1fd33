#include "options.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fail.h"
#include "model.h"

namespace runner {
namespace {

constexpr char kUsage[] =
    "usage: runner [--model_path=FILE] [--method=NAME] [--rtol=X] [--atol=X] [--steps=N]\n"
    "Runs a method of a .pte file on inputs of all ones, and prints its outputs; or runs the\n"
    "cases of a .bpte file, compares their outputs, and prints TAP.\n";

[[noreturn]] void refuse(const char* problem, const char* argument) {
  report("%s %s", problem, argument);
  fputs(kUsage, stderr);
  exit(kExitUsage);
}

// Takes `NAME=VALUE` or `NAME VALUE` from the front of [next, end).
bool take(const char* name, char**& next, char** end, const char*& value) {
  const size_t length = strlen(name);
  if (strncmp(*next, name, length) != 0) {
    return false;
  }
  const char* rest = *next + length;
  if (*rest == '=') {
    value = rest + 1;
  } else if (*rest == '\0') {
    value = next + 1 < end ? *++next : "";
  } else {
    return false;
  }
  if (*value == '\0') {
    refuse("no value for", name);
  }
  return true;
}

double parse_tolerance(const char* text) {
  char* end;
  const double value = strtod(text, &end);
  if (*end != '\0' || !(value >= 0 && value <= DBL_MAX)) {
    refuse("a tolerance is a number that is not negative, not", text);
  }
  return value;
}

}  // namespace

Options parse_options(int argc, char** argv) {
  Options options;
  for (char **next = argv + (argc > 0), **end = argv + argc; next < end; ++next) {
    if (strcmp(*next, "--help") == 0) {
      fputs(kUsage, stdout);
      exit(0);
    }
    const char* number;
    if (take("--rtol", next, end, number)) {
      options.tolerance.relative = parse_tolerance(number);
    } else if (take("--atol", next, end, number)) {
      options.tolerance.absolute = parse_tolerance(number);
    } else if (take("--steps", next, end, number)) {
      options.tolerance.steps = parse_tolerance(number);
    } else if (!take("--model_path", next, end, options.model_path) &&
               !take("--method", next, end, options.method)) {
      refuse("unknown argument", *next);
    }
  }
  if (!options.model_path && !Model::is_embedded()) {
    refuse("no model is embedded, so give", "--model_path");
  }
  return options;
}

}  // namespace runner
