// All of a simulation's randomness: request ids, pauses between retries, host names, tokens and keys.
#pragma once

namespace azkctl::simulation {

// Replaces OpenSSL's generator, from which azkctl and the local cloud draw all random values. While one instance lives,
// a second ignores its seed and continues the same sequence, so that no world sees an id twice.
class DeterministicRandom {
 public:
  explicit DeterministicRandom(unsigned seed);
  DeterministicRandom(const DeterministicRandom&) = delete;
  DeterministicRandom& operator=(const DeterministicRandom&) = delete;
  ~DeterministicRandom();
};

}  // namespace azkctl::simulation
