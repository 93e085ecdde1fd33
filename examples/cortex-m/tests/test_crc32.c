#include "crc32.h"
#include "unity.h"

void setUp(void) {}
void tearDown(void) {}

static void test_the_standard_check_value(void) {
  TEST_ASSERT_EQUAL_HEX32(0xcbf43926, crc32("123456789", 9));
}

static void test_no_bytes(void) {
  TEST_ASSERT_EQUAL_HEX32(0, crc32("", 0));
}

int main(void) {
  UNITY_BEGIN();
  RUN_TEST(test_the_standard_check_value);
  RUN_TEST(test_no_bytes);
  return UNITY_END();
}
