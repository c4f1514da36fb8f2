// `--debug`: each HTTP request as text that is fit for a bug report.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/http/transport.h"
#include "base/secrets/redactor.h"

namespace azkctl::report {

// What is not known to be harmless is left out. So bodies are shown only for Resource Manager, whose URL this takes,
// without their free text, and never those that carry credentials.
std::string exchange_text(const http::Request& request, const Result<http::Response>& response,
                          std::string_view resource_manager, const secrets::Redactor& redact = {});

// Writes each exchange when it ends, in one piece and from any thread.
std::unique_ptr<http::Transport> with_log(std::unique_ptr<http::Transport> transport, std::string resource_manager,
                                          const secrets::Redactor& redact, core::Clock& clock,
                                          std::function<void(std::string_view)> write);

}  // namespace azkctl::report
