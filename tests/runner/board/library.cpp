#include <cstdio>
#include <random>
#include <string>
#include <vector>

int main() {
  std::random_device device;
  const std::vector<unsigned> seeds{device(), device()};
  std::string text = "too long for a small string, ";
  text += seeds[0] == seeds[1] ? "1 seed" : "2 seeds";
  std::puts(text.c_str());
  return seeds.at(2);  // would throw
}
