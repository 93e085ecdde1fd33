// The compiled parts of libstdc++ that ExecuTorch's portable kernels use.
#if __has_include(<random>)
#include <random>
#include <string>

template class std::allocator<char>;
template class std::basic_string<char>;

// The machine has no source of entropy, so every run draws the same seeds.
void std::random_device::_M_init(const std::string&) {}
void std::random_device::_M_fini() {}
std::random_device::result_type std::random_device::_M_getval() {
  static std::minstd_rand seeds;
  return seeds();
}
#endif
