#include <gtest/gtest.h>

#include <cstdlib>

TEST(Good, Adds) { EXPECT_EQ(1 + 1, 2); }
TEST(Good, PrintsHalfALine) { std::printf("no newline"); }
TEST(Bad, Fails) { EXPECT_EQ(1 + 1, 3); }
TEST(Quits, Early) { std::exit(0); }
TEST(Skips, Always) { GTEST_SKIP(); }
