#include "ring.h"
#include "unity.h"

static Ring ring;

void setUp(void) { ring = (Ring){0}; }
void tearDown(void) {}

static void test_bytes_leave_in_their_order(void) {
  uint8_t byte;
  TEST_ASSERT_TRUE(ring_put(&ring, 0));
  for (int next = 1; next < 3 * RING_CAPACITY; next++) {
    TEST_ASSERT_TRUE(ring_put(&ring, next));
    TEST_ASSERT_TRUE(ring_take(&ring, &byte));
    TEST_ASSERT_EQUAL_UINT8(next - 1, byte);
  }
}

static void test_a_full_ring_takes_no_more(void) {
  for (int count = 0; count < RING_CAPACITY; count++) {
    TEST_ASSERT_TRUE(ring_put(&ring, 1));
  }
  TEST_ASSERT_FALSE(ring_put(&ring, 1));
}

int main(void) {
  UNITY_BEGIN();
  RUN_TEST(test_bytes_leave_in_their_order);
  RUN_TEST(test_a_full_ring_takes_no_more);
  return UNITY_END();
}
