#pragma once

#include <functional>
#include <string>

namespace runner {

// How a process that ran one case has ended.
struct Ending {
  enum Kind { kPassed, kFailed, kSkipped, kDied } kind;
  std::string output;  // its stderr: why it was skipped, or the report of its death
};

// Runs a case in a process of its own, so that a sanitizer's report ends only that case. `run`
// prints the case's verdict, and returns whether it passed.
Ending isolate(const std::function<bool()>& run);

// Prints a report as comments of TAP. The first names the line of the kernel that is at fault.
void print_report(const std::string& report);

}  // namespace runner

// For a stub that stands in for a function that the host does not have.
extern "C" [[noreturn]] void runner_skip_case(const char* reason);
