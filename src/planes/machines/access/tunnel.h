// A tunnel to a private address, by the `ssh` program and a bastion.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include "job/session.h"

namespace azkctl::planes {

struct Hop {
  std::string user;
  std::string address;
  std::string machine_uid;    // Its host key is remembered under this, since an address may pass to another machine.
  std::filesystem::path key;  // Empty: whatever ssh finds, in its agent or in ~/.ssh.
};

// Open while this lives. If ssh ends, it is started again.
class Tunnel {
 public:
  static Result<std::unique_ptr<Tunnel>> open(const Session& session, const Hop& bastion, const std::string& address,
                                              int port);

  int port() const { return port_; }  // On 127.0.0.1.

 private:
  int port_ = 0;
  std::jthread keeper_;  // A child ends with the thread that started it, and a step's thread ends early.
};

}  // namespace azkctl::planes
