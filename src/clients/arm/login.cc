#include "clients/arm/login.h"

#include <array>

#include <dlfcn.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/file.h"
#include "base/core/json.h"
#include "base/process/program.h"
#include "clients/arm/failure.h"
#include "clients/arm/sdk/credentials.h"

namespace azkctl::arm {
namespace {

Error refusal_of(const http::Response& response) {
  const std::string description =
      core::text_at(core::parse_json(response.body).value_or(nullptr), "/error_description");
  return {.message = description.empty() ? fmt::format("HTTP {}", response.status)
                                         : description.substr(0, description.find_first_of("\r\n")),
          .code = is_transient_status(response.status) ? core::codes::unreachable : ""};
}

// Keeps the cause of a failure, in better words than the SDK has for it.
struct FailureRecorder final : http::Transport {
  explicit FailureRecorder(http::Transport& transport) : inner(transport) {}

  Result<http::Response> send(const http::Request& request, const std::stop_token& stop) override {
    Result<http::Response> response = inner.send(request, stop);
    if (!response || !response->ok()) failure = response ? refusal_of(*response) : response.error();
    return response;
  }

  http::Transport& inner;
  std::optional<Error> failure;
};

// The module stays loaded until the program ends. `core::late_symbol` does not serve here: it ends the program, and a
// failed sign-in must be an error that the command can report.
Result<decltype(&azkctl_get_token)> load_sdk() {
  void* module = ::dlopen(process::module_path("libazkctl-login.so").c_str(), RTLD_NOW);
  void* entry = module != nullptr ? ::dlsym(module, "azkctl_get_token") : nullptr;
  if (entry == nullptr) return fail(::dlerror(), "it comes with azkctl: build or install that again");
  return reinterpret_cast<decltype(&azkctl_get_token)>(entry);
}

Result<Token> ask_sdk(const Login& login, const Cloud& cloud, http::Transport& transport, const std::stop_token& stop,
                      std::string_view audience) {
  core::Secret assertion;
  if (const auto* workload = std::get_if<WorkloadLogin>(&login))
    assertion = core::Secret(std::string(core::trim(TRY(core::read_file(workload->token_file)))));
  if (const auto* pipeline = std::get_if<PipelineLogin>(&login))
    assertion = TRY(pipeline->fetch_assertion(cloud, stop));
  // The SDK does not say which file it could not read, or why.
  if (const auto* certificate = std::get_if<CertificateLogin>(&login)) TRY(core::read_file(certificate->pem_file));

  const auto get_token = TRY(load_sdk());
  FailureRecorder recorder(transport);
  Result<Token> token;
  get_token({login, assertion, cloud, recorder, stop, audience}, token);
  if (token) return token;
  if (stop.stop_requested()) return core::interrupted();
  return std::unexpected(recorder.failure.value_or(Error{.message = std::string(core::trim(token.error().message))}));
}

}  // namespace

Result<Token> sign_in(const Login& login, const Cloud& cloud, http::Transport& transport, const std::stop_token& stop,
                      std::string_view audience) {
  static constexpr auto methods =
      std::to_array<std::string_view>({"the client secret", "the client certificate", "the workload identity",
                                       "the Azure CLI", "the managed identity", "the CI job's identity"});
  Result<Token> token = ask_sdk(login, cloud, transport, stop, audience.empty() ? cloud.resource_manager : audience);
  if (token) return token;
  // The CLI has said why on its own standard error. All that the SDK adds is an empty quotation.
  if (std::holds_alternative<CliLogin>(login) && token.error().help.empty())
    token = fail("az gave no token", how_to_sign_in);
  return core::fail_in(fmt::format("cannot sign in to {} with {}", cloud.name, methods.at(login.index())),
                       token.error());
}

}  // namespace azkctl::arm
