// Takes a run's secrets out of text that others have put together: Azure, Kubernetes, helm, Terraform, or the user.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/secrets/net.h"

namespace azkctl::secrets {

// Whose words a text is. azkctl's own mask a secret by its place. So one that is an ordinary word or number, as
// "postgres", "delete" or 5432, stands there by chance, and a mask would garble the text and give the secret away.
enum class Words { Others, Own };

// Teach it all before threads share it.
class Redactor {
 public:
  // What stands in the open anyway, as names and regions do. A secret that is part of it would be given away by its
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
