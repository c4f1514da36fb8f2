// All of a simulation's randomness: request ids, pauses between retries, host names, tokens and keys.
#pragma once

namespace azkctl::simulation {

// It takes the place of OpenSSL's generator, which azkctl and the local cloud draw all of those from. One that is made
// while another lives goes on with that one's numbers, so that no world sees an id twice.
class Dice {
 public:
  explicit Dice(unsigned seed);
  Dice(const Dice&) = delete;
  Dice& operator=(const Dice&) = delete;
  ~Dice();
};

}  // namespace azkctl::simulation
