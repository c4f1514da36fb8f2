// A cluster.yaml in the making, and the list of what did not carry over into it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/diagnostic.h"
#include "base/core/json.h"
#include "terraform/hcl/span.h"

namespace azkctl::convert {

// A position in the imported source. Line 0 is for a source without lines.
struct Place {
  std::string file;
  int line = 0;
  int column = 1;
  hcl::Span span;  // In Terraform's files.
};

inline constexpr auto variables_advice = "pass --var NAME=VALUE or --var-file FILE";

// No message quotes a value that could be a secret.
struct Imported {
  std::string text;
  std::vector<core::Diagnostic> findings;

  // `summary` reports many findings of one kind as one. The map's key is a finding's index.
  struct Grouping {
    std::string kind;
    std::string subject;  // What it is about, in words that others share: a resource's type, and not its name.
  };
  std::map<std::size_t, Grouping> groupings;

  void drop(const Place& place, std::string message, std::string help = {});     // not-imported
  void replace(const Place& place, std::string message, std::string help = {});  // replaced
  void ask(const Place& place, std::string message, std::string help = {});      // needs-value

  void leave_out(const Place& place, const std::string& what, std::string subject, std::string_view reason,
                 std::string help);
  void group_last(std::string kind, std::string subject);  // Sets the grouping of the last finding.

  // The findings, with the first of many that are alike in place of them all.
  std::vector<core::Diagnostic> summary() const;
};

// Stands for a value that cannot be known. It is text, so it can be moved about in JSON like the value itself.
// `which` says what value it is, where neither its key nor its source does.
Json gap(const Place& place, const std::string& source, const std::string& which = {});
bool is_gap(const Json& value);
Json first_gap_in(const Json& value);  // Null if there is none.
std::string source_of_gap(const Json& value);

class Draft {
 public:
  Draft();

  // Pointers are from `spec`. The index one past a list's end appends to it.
  void set(std::string_view pointer, Json value);
  const Json& at(std::string_view pointer) const;
  const Json& whole() const { return *document_; }
  std::string next_item(std::string_view list) const;
  void set_name(Json name);
  void comment(std::string_view pointer, std::string text);  // Above the key.

  // Adds the document, with its keys in the format's order, and a finding for each gap.
  void print(Imported& into, std::string_view heading) const;

 private:
  std::shared_ptr<Json> document_;
  std::map<std::string, std::string> comments_;
};

// As core::put, but a key that is a number makes a list.
void put_deep(Json& value, std::string_view pointer, Json item);

// Removes the value, and the objects that this leaves empty.
Json take(Json& value, std::string_view pointer);

// The pointers of all that is neither blank, nor 0, nor an object with keys.
std::vector<std::string> leaves_of(const Json& value, const std::string& pointer = {});

}  // namespace azkctl::convert
