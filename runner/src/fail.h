#pragma once

namespace runner {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

// Prints one `error:` line on stderr.
[[gnu::format(printf, 1, 2)]] void report(const char* format, ...);

// Prints one `error:` line and ends the program.
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char* format, ...);

}  // namespace runner
