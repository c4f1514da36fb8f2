// `${NAME}` in a file's values.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/yaml/node.h"
#include "config/cluster.h"

namespace azkctl::config {

using Variables = std::map<std::string, std::string, std::less<>>;

bool is_variable_name(std::string_view text);

enum class Purpose {
  Use,
  Print,         // The result reads as the file did, and the variables that may be secrets stay.
  PrintSecrets,  // It reads as the file did, with no variable left.
};

// What filling has shown of the variables.
struct Filled {
  std::vector<core::Diagnostic> diagnostics;  // They name no file yet.
  std::set<std::string> secret;               // The names of those within `arm`, `body`, `values` or a command.
  std::string open_text;                      // Every value outside those.
};

// It works on the parsed tree, so a value stays one piece of text whatever it holds. A value with a name that is not
// declared stays as it is, since an overlay may yet replace it.
void fill_variables(std::vector<yaml::Node>& documents, const Variables& variables, Purpose purpose, Filled& filled);

inline constexpr auto undeclared_rule = "undeclared-variable";

// An error for each such value that is left.
std::vector<core::Diagnostic> undeclared_variables(const yaml::Node& document, const Cluster& cluster,
                                                   const Variables& variables);

// With `filler` in the place of each `${NAME}`.
std::string with_placeholders_as(std::string_view text, std::string_view filler);

// The text that gives this one, whatever is declared: each `${NAME}` as `$${NAME}`.
std::string escape_placeholders(std::string_view text);

}  // namespace azkctl::config
