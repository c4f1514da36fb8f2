#include "tests/simulation/deterministic_random.h"

#include <algorithm>
#include <random>

#include <openssl/rand.h>

#include "base/pki/discarded.h"

namespace azkctl::simulation {
namespace {

// The simulated clock lets one thread run at a time, so this needs no lock.
struct Generator {  // NOLINT(bugprone-random-generator-seed): each world seeds it.
  std::mt19937 numbers;
  int users = 0;
};

Generator& generator() {
  static Generator instance;
  return instance;
}

int draw(unsigned char* bytes, int count) {
  std::generate_n(bytes, count, [] { return static_cast<unsigned char>(generator().numbers()); });
  return 1;
}

}  // namespace

DeterministicRandom::DeterministicRandom(unsigned seed) {
  if (generator().users++ > 0) return;
  static constexpr RAND_METHOD method{.bytes = draw, .pseudorand = draw, .status = [] { return 1; }};
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // The newer API needs a whole provider.
  RAND_set_rand_method(&method);
#pragma GCC diagnostic pop
  // A process makes this key only once. Make it now, or the first world would draw more numbers than later ones.
  generator().numbers.seed();  // NOLINT(bugprone-random-generator-seed)
  std::ignore = pki::discarded_ssh_key();
  generator().numbers.seed(seed);
}

DeterministicRandom::~DeterministicRandom() { --generator().users; }

}  // namespace azkctl::simulation
