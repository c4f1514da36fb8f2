// Microsoft's own login code, as a module that is loaded when the first token is needed. Loading and initialising the
// SDK takes longer than all else that `check` does.
#pragma once

#include "clients/arm/login.h"

namespace azkctl::arm::sdk {

struct Question {
  const Login& login;
  const core::Secret& assertion;  // With a WorkloadLogin or a PipelineLogin.
  const Cloud& cloud;
  http::Transport& transport;
  const std::stop_token& stop;
  std::string_view audience;
};

}  // namespace azkctl::arm::sdk

extern "C" void azkctl_get_token(const azkctl::arm::sdk::Question& question,
                                 azkctl::Result<azkctl::arm::Token>& answer);
