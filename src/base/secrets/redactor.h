// Takes a run's secrets out of text that others have put together: Azure, Kubernetes, helm, Terraform, or the user.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/secrets/detection.h"

namespace azkctl::secrets {

// Who wrote a text. In azkctl's own text, secrets are already masked by their place. So if a secret is an ordinary word
// or number, as "postgres" or 5432, it appears there by chance, and a mask would garble the text and reveal the secret.
enum class Words { Others, Own };

// Call `allow` and `learn` before threads share it.
class Redactor {
 public:
  // Text that is public anyway, as names and regions are. A secret that is part of it would be given away by its
  // mask, and would garble ids. Call this first.
  void allow(std::string_view text);

  // With its lines, and its spellings in JSON, URLs and base64. Text of fewer than four characters is found everywhere,
  // so that is masked only where a plan knows its place.
  void learn(std::string_view secret);
  void learn(const Json& document, const Places& places);

  // Also masks what only has the shape of a secret.
  std::string operator()(std::string_view text, Words words = Words::Others) const;
  Json within(Json value, Words words = Words::Others) const;

 private:
  std::string allowed_;
  std::set<std::string, std::less<>> spellings_;
};

}  // namespace azkctl::secrets
