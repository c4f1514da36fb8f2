// The parts of client.h for a login whose tokens expire.
#include "clients/kube/client.h"

namespace azkctl::kube {
namespace {

class SigningTransport final : public http::Transport {
 public:
  SigningTransport(std::shared_ptr<http::Transport> inner, TokenSource source)
      : inner_(std::move(inner)), source_(std::move(source)) {}

  Result<http::Response> send(const http::Request& request, const std::stop_token& stop) override {
    const auto send_with = [&](const core::Secret& token) {
      http::Request signed_request = request;
      signed_request.headers["Authorization"] = "Bearer " + token.reveal();
      return inner_->send(signed_request, stop);
    };
    const core::Secret token = TRY(source_({}));
    Result<http::Response> response = send_with(token);
    if (!response || response->status != 401) return response;
    return send_with(TRY(source_(token)));
  }

 private:
  std::shared_ptr<http::Transport> inner_;
  TokenSource source_;
};

}  // namespace

Client Client::with_tokens(TokenSource source) const {
  Client copy = *this;
  copy.transport_ = std::make_shared<SigningTransport>(transport_, std::move(source));
  return copy;
}

}  // namespace azkctl::kube
