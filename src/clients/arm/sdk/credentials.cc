#include "clients/arm/sdk/credentials.h"

#include <azure/core/http/transport.hpp>
#include <azure/identity/azure_cli_credential.hpp>
#include <azure/identity/client_assertion_credential.hpp>
#include <azure/identity/client_certificate_credential.hpp>
#include <azure/identity/client_secret_credential.hpp>
#include <azure/identity/managed_identity_credential.hpp>

namespace azkctl::arm::sdk {
namespace {

namespace identity = Azure::Identity;
namespace wire = Azure::Core::Http;
using Credential = std::unique_ptr<Azure::Core::Credentials::TokenCredential>;

// Carries the SDK's requests over our transport.
class Bridge final : public wire::HttpTransport {
 public:
  explicit Bridge(const Question& question) : question_(question) {}

  std::unique_ptr<wire::RawResponse> Send(wire::Request& theirs, const Azure::Core::Context& context) override {
    const std::vector<std::uint8_t> body = theirs.GetBodyStream()->ReadToEnd(context);
    const auto headers = theirs.GetHeaders();
    const Result<http::Response> response = question_.transport.send({.method = theirs.GetMethod().ToString(),
                                                                      .url = theirs.GetUrl().GetAbsoluteUrl(),
                                                                      .headers = {headers.begin(), headers.end()},
                                                                      .body = {body.begin(), body.end()}},
                                                                     question_.stop);
    if (!response) throw wire::TransportException(response.error().message);

    reply_.assign(response->body.begin(), response->body.end());
    auto raw = std::make_unique<wire::RawResponse>(1, 1, static_cast<wire::HttpStatusCode>(response->status), "");
    raw->SetBodyStream(std::make_unique<Azure::Core::IO::MemoryBodyStream>(reply_));
    return raw;
  }

 private:
  const Question& question_;
  std::vector<std::uint8_t> reply_;
};

// Makes the SDK's credential for each kind of login.
struct CredentialMaker {
  const Question& question;

  template <typename Options>
  Options options() const {
    Options result;
    result.Transport.Transport = std::make_shared<Bridge>(question);
    result.Retry.MaxRetries = 0;  // Its waits would bypass our clock.
    if constexpr (requires { result.AuthorityHost; }) result.AuthorityHost = question.cloud.authority + "/";
    return result;
  }

  Credential operator()(const SecretLogin& login) const {
    return std::make_unique<identity::ClientSecretCredential>(login.application.tenant, login.application.client,
                                                              login.secret.reveal(),
                                                              options<identity::ClientSecretCredentialOptions>());
  }

  Credential operator()(const CertificateLogin& login) const {
    return std::make_unique<identity::ClientCertificateCredential>(
        login.application.tenant, login.application.client, login.pem_file.string(),
        options<identity::ClientCertificateCredentialOptions>());
  }

  Credential operator()(const WorkloadLogin& login) const { return by_assertion(login.application); }
  Credential operator()(const PipelineLogin& login) const { return by_assertion(login.application); }

  Credential by_assertion(const Application& application) const {
    return std::make_unique<identity::ClientAssertionCredential>(
        application.tenant, application.client,
        [&assertion = question.assertion](const Azure::Core::Context&) { return assertion.reveal(); },
        options<identity::ClientAssertionCredentialOptions>());
  }

  Credential operator()(const CliLogin& login) const {
    auto cli = options<identity::AzureCliCredentialOptions>();
    cli.TenantId = login.tenant;
    cli.CliProcessTimeout = std::chrono::minutes(1);
    return std::make_unique<identity::AzureCliCredential>(cli);
  }

  Credential operator()(const ManagedIdentityLogin& login) const {
    return std::make_unique<identity::ManagedIdentityCredential>(
        login.client, options<Azure::Core::Credentials::TokenCredentialOptions>());
  }
};

Token get_token(const Question& question) {
  Azure::Core::Context context;
  const std::stop_callback on_stop(question.stop, [&] { context.Cancel(); });
  Azure::Core::Credentials::TokenRequestContext request;
  request.Scopes = {std::string(question.audience) + "/.default"};
  const auto token = std::visit(CredentialMaker{question}, question.login)->GetToken(request, context);
  const auto expiry = static_cast<std::chrono::system_clock::time_point>(token.ExpiresOn);
  return {core::Secret(token.Token), std::chrono::ceil<core::Duration>(expiry - std::chrono::system_clock::now())};
}

}  // namespace
}  // namespace azkctl::arm::sdk

void azkctl_get_token(const azkctl::arm::sdk::Question& question, azkctl::Result<azkctl::arm::Token>& answer) {
  try {
    answer = azkctl::arm::sdk::get_token(question);
  } catch (const std::exception& exception) {
    answer = azkctl::fail(exception.what());
  }
}
