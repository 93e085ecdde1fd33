// Only a build under ASan has this file, since it needs an operating system.
#include "isolation.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>

#include "fail.h"

// The runner's memory lives until it exits. New memory holds a pattern, as unset variables do.
extern "C" const char* __asan_default_options() {
  return "detect_leaks=0:print_legend=0:handle_abort=1:max_malloc_fill_size=1048576";
}

extern "C" const char* __ubsan_default_options() { return "print_stacktrace=1"; }

namespace runner {
namespace {

// An exit code is this plus the kind. A kernel or a sanitizer that exits uses none of those.
constexpr int kFirstExitCode = 100;

[[noreturn]] void end(Ending::Kind kind) {
  fflush(stdout);
  _exit(kFirstExitCode + kind);
}

bool contains(const std::string& text, const char* part) { return text.find(part) != text.npos; }

// The file and line of a stack frame, such as `#1 0x80a in add(int) /src/add.cpp:12`, unless it is
// in a model, the runner, a sanitizer or a system header.
std::string place_in_checkout(const std::string& line) {
  const size_t start = line.find(" /");
  if (line.rfind("    #", 0) != 0 || start == line.npos) {
    return "";
  }
  const std::string place = line.substr(start + 1);
  const bool is_elsewhere = place.rfind(RUNNER_FOLDER "/", 0) == 0 ||
                            place.rfind("/usr/include/", 0) == 0 || contains(place, "libsanitizer");
  return is_elsewhere ? "" : place;
}

// What a line that opens a report says, without addresses.
std::string headline_of(const std::string& line) {
  for (const char* opening : {"ERROR: ", "runtime error: "}) {
    if (const size_t start = line.find(opening); start != line.npos) {
      const std::string rest = line.substr(start + strlen(opening));
      return rest.substr(0, rest.find(" on address"));
    }
  }
  return "";
}

}  // namespace

Ending isolate(const std::function<bool()>& run) {
  int ends[2];
  fflush(stdout);
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) {
    fail("cannot start a process for a case: %s", strerror(errno));
  }
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    end(run() ? Ending::kPassed : Ending::kFailed);
  }
  close(ends[1]);
  std::string output;
  char piece[4096];
  for (ssize_t size; (size = read(ends[0], piece, sizeof piece)) > 0;) {
    output.append(piece, size);
  }
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  const int kind = WIFEXITED(status) ? WEXITSTATUS(status) - kFirstExitCode : -1;
  const bool has_ended_itself = 0 <= kind && kind < Ending::kDied;
  return {has_ended_itself ? static_cast<Ending::Kind>(kind) : Ending::kDied, output};
}

void print_report(const std::string& report) {
  std::string place, headline, comments;
  std::istringstream lines(report);
  for (std::string line; getline(lines, line) && !contains(line, "Shadow bytes");) {
    place = place.empty() ? place_in_checkout(line) : place;
    headline = headline.empty() ? headline_of(line) : headline;
    comments += line.empty() ? "" : "# " + line + "\n";
  }
  if (!place.empty()) {
    printf("# %s: %s\n", place.c_str(), headline.c_str());
  }
  fputs(comments.c_str(), stdout);
}

}  // namespace runner

void runner_skip_case(const char* reason) {
  fputs(reason, stderr);
  runner::end(runner::Ending::kSkipped);
}
