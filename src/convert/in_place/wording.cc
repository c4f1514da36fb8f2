#include "convert/in_place/wording.h"

#include <array>
#include <cctype>

#include <fmt/format.h>

#include "base/core/text.h"
#include "config/choices.h"

namespace azkctl::convert {
namespace {

// Where a rule speaks of the file's layout, or of what azkctl would make.
constexpr auto phrases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {" (under controlPlane.aks)", ""},
    {"list another subnet under network.subnets, after the first", "use a subnet that no nodes use"},
    {"list another subnet under network.subnets", "use another subnet"},
    {"list a subnet under network.subnets, and name it as", "add a subnet, and name it as"},
    {"write ipv6Cidr for the VNet, and for the subnet under network.subnets",
     "give the VNet and the subnet IPv6 ranges"},
    {"within vnet.ipv6Cidr", "within its VNet's"},
    {"give each subnet of nodes a routeTable, or name subnets that exist", "give each subnet of nodes a route table"},
    {"with a route table, and a new subnet has none", "with a route table"},
    {"write network.vnet: {} to get a NAT gateway that takes your addresses", "give the pools subnets of your own"},
    {"add network.vnet: {} to a new cluster, and azkctl makes and admits the gateway", "use a NAT gateway of your own"},
    {", or $id(NAME) for an entry of resources", ""},
    {", or make it under resources", ""},
    {", or write the window under controlPlane.aks.maintenance", ""},
    {"use cluster: Create", "give the cluster a user-assigned identity"},
    {"use kubelet: Create", "give the kubelet another identity"},
    {"are not the file's to set", "are not yours to set"},
    {"needs entra,", "needs the sign-in by Microsoft Entra ID,"},
});

std::string rephrased(std::string text) {
  for (const auto& [ours, theirs] : phrases) {
    if (const std::size_t at = text.find(ours); at != std::string::npos) text.replace(at, ours.size(), theirs);
  }
  return text;
}

bool is_in_key(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '-'; }

// A word such as `count` or `subnet` is as likely to be English, or the name of a pool.
bool is_surely_a_key(std::string_view word) {
  return std::islower(static_cast<unsigned char>(word[0])) != 0 &&
         std::ranges::any_of(word, [](unsigned char c) { return std::isupper(c) != 0 || c == '.'; });
}

// For such a key, a valid value after the word shows that the word is the key and not English.
bool takes_few_values(const Term& term) {
  return term.declared != nullptr && term.declared->key->shape->kind != config::Shape::Kind::Text;
}

bool ends_with_key(std::string_view path, std::string_view word) {
  return path.ends_with(word) && (path.size() == word.size() || path[path.size() - word.size() - 1] == '.');
}

std::string_view last_name(std::string_view dotted) { return dotted.substr(dotted.rfind('.') + 1); }

// What follows `KEY: `.
std::string_view value_at_start(std::string_view text) {
  if (text.starts_with('[') || text.starts_with('{')) return text.substr(0, text.find(text[0] == '[' ? ']' : '}') + 1);
  const std::string_view word = text.substr(0, text.find_first_of(" ,;)"));
  return word.substr(0, word.find_last_not_of(".:") + 1);
}

std::string as_words(const std::vector<Assignment>& all) {
  std::vector<std::string> parts;
  parts.reserve(all.size());
  for (const auto& [name, value] : all) {
    parts.push_back(value.empty()     ? std::string(last_name(name))
                    : value == "null" ? fmt::format("no {}", last_name(name))
                                      : fmt::format("{} = {}", last_name(name), value));
  }
  return core::join(parts, " with ");
}

class Rewording {
 public:
  Rewording(const core::Diagnostic& finding, Language language) : finding_(finding), language_(language) {}

  std::string operator()(std::string_view text) {
    std::string result;
    for (std::string_view rest = text; !rest.empty();) result += take_next(rest);
    return result;
  }

  // Whether a text since the last call has named a key for which there is no name.
  bool lost_a_key() { return std::exchange(lost_a_key_, false); }

 private:
  // What stands in quotes is the user's own, or a command.
  std::string take_next(std::string_view& rest) {
    const bool is_quote = rest.starts_with(" '") || rest.starts_with('`');
    const std::size_t closing = is_quote ? rest.find(rest[0] == '`' ? '`' : '\'', 2) : std::string_view::npos;
    std::string_view word = rest.substr(0, std::ranges::find_if_not(rest, is_in_key) - rest.begin());
    word = word.substr(0, word.find_last_not_of('.') + 1);
    const std::string_view taken =
        !word.empty() ? word : rest.substr(0, closing != std::string_view::npos ? closing + 1 : 1);
    rest.remove_prefix(taken.size());
    const bool follows_remove = !word.empty() && std::exchange(last_word_, std::string(word)) == "remove";
    if (word == "AzureOverlay") return "Azure CNI Overlay";
    return word.empty() ? std::string(taken) : name_for(word, rest, follows_remove);
  }

  std::string name_for(std::string_view word, std::string_view& rest, bool follows_remove) {
    const bool has_value = rest.starts_with(": ");
    if (!is_surely_a_key(word) && !has_value && !follows_remove) return std::string(word);
    const core::Edit* edit = edit_named(word, has_value ? std::optional(rest.substr(2)) : std::nullopt);
    const Term* term = edit != nullptr ? whole_term_at(edit->path) : term_named(word);
    const bool is_key = edit != nullptr || (term != nullptr && is_surely_a_key(word));
    if (term != nullptr && has_value && (is_key || takes_few_values(*term))) {
      const std::string_view value = edit != nullptr ? *edit->value : value_at_start(rest.substr(2));
      if (const std::vector<Assignment> all = assignments(*term, value, language_); !all.empty()) {
        rest.remove_prefix(2 + value.size());
        skip_what_is_said(all, rest);
        return as_words(all);
      }
    }
    if (edit != nullptr && has_value && term == nullptr && is_in_map(edit->path)) {
      rest.remove_prefix(2 + edit->value->size());
      return fmt::format("{} = {}", word, as_hcl(*edit->value));
    }
    if (is_key && term != nullptr && !term->names_in(language_).empty())
      return std::string(last_name(term->names_in(language_).front()));
    // A label's or a tag's key is the user's own.
    lost_a_key_ |= is_key && (term != nullptr || !is_in_map(edit->path));
    return std::string(word);
  }

  // Skips a following " and KEY: VALUE" if the assignments already include it.
  void skip_what_is_said(const std::vector<Assignment>& said, std::string_view& rest) const {
    for (const core::Edit& edit : finding_.fixes | std::views::join) {
      const std::string words = fmt::format(" and {}: {}", last_name(edit.path), edit.value.value_or(""));
      const Term* term = rest.starts_with(words) ? whole_term_at(edit.path) : nullptr;
      if (term != nullptr && std::ranges::contains(term->names_in(language_), said.back().name))
        rest.remove_prefix(words.size());
    }
  }

  static const Term* whole_term_at(std::string_view path) {
    const Named named = named_at(path);
    return named.rest.empty() ? named.term : nullptr;
  }

  static bool is_in_map(std::string_view path) {
    const Term* term = named_at(path).term;
    return term != nullptr && (term->form == "map" || term->key == "tags" || term->key.ends_with("body"));
  }

  // The edit among the finding's fixes that these words describe. Null if there is none.
  const core::Edit* edit_named(std::string_view word, std::optional<std::string_view> after) const {
    for (const core::Edit& edit : finding_.fixes | std::views::join) {
      if (ends_with_key(edit.path, word) && (after ? edit.value && after->starts_with(*edit.value) : !edit.value))
        return &edit;
    }
    return nullptr;
  }

  // Of several keys that end in this word, the one nearest to the finding's own.
  const Term* term_named(std::string_view word) const {
    // A disruption budget has one too.
    if (word == "maxUnavailable" && finding_.path.empty()) return nullptr;
    const Term* own = named_at(finding_.path).term;
    const std::string_view near = own != nullptr ? std::string_view(own->key) : "nodePools[]";
    const auto nearness = [&](const Term* term) {
      return term == nullptr ? -1 : std::ranges::mismatch(term->key, near).in2 - near.begin();
    };
    const Term* best = nullptr;
    for (const Term& term : terms()) {
      if (!ends_with_key(term.key, word)) continue;
      const bool is_patch = term.key.contains(".arm.") && !near.contains(".arm.");
      if (!is_patch && nearness(&term) > nearness(best)) best = &term;
    }
    return best;
  }

  const core::Diagnostic& finding_;
  Language language_;
  std::string last_word_;
  bool lost_a_key_ = false;
};

// As `help_from` has joined them: "use A, or B, or remove C".
std::string reworded_help(std::string_view help, Rewording& rewording) {
  constexpr std::string_view use = "use ";
  std::vector<std::string> kept;
  bool owes_verb = false;
  for (const auto part : std::views::split(help, std::string_view(", or "))) {
    std::string remedy = rewording(std::string_view(part));
    if (rewording.lost_a_key()) {
      owes_verb |= remedy.starts_with(use);
      continue;
    }
    const bool lacks_verb = remedy.substr(std::min(remedy.find(' '), remedy.size())).starts_with(" = ");
    kept.push_back(std::exchange(owes_verb, false) && lacks_verb ? std::string(use) + remedy : remedy);
  }
  return core::join(kept, ", or ");
}

}  // namespace

void reword(core::Diagnostic& finding, Language language) {
  Rewording rewording(finding, language);
  finding.help = reworded_help(rephrased(finding.help), rewording);
  finding.message = rewording(rephrased(finding.message));
  finding.note = rewording(finding.note);
}

std::string reworded(std::string_view text, Language language) { return Rewording({}, language)(text); }

}  // namespace azkctl::convert
