// Where the parts of one cluster were written.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/diagnostic.h"

namespace azkctl::config {

// Paths are as in diagnostics: `spec.nodePools[1].osDisk.sizeGiB`. The document itself is "".
class PathSet {
 public:
  void insert(std::string path) { paths_.insert(std::move(path)); }

  // Whether it holds this path or one around it.
  bool covers(std::string_view path) const;

  // Whether it holds this path, one around it or one inside it.
  bool touches(std::string_view path) const;

 private:
  std::set<std::string, std::less<>> paths_;
};

inline constexpr std::string_view cluster_patch_path = "spec.controlPlane.aks.arm";

// A key that names a resource, by its id or as an entry of `resources`.
struct Link {
  std::string path;
  std::string word;
  std::string_view type;
};

// For a cluster that is written in another language, as Terraform's, so that its user never sees our file.
class Translation {
 public:
  virtual ~Translation() = default;

  // Whether the rule has nothing to say of that language, or is waived where this is written.
  virtual bool excuses(std::string_view rule, std::string_view path) const = 0;

  // Moves it to where the value is written, and puts that language's names in place of our keys.
  virtual void translate(core::Diagnostic& finding) const = 0;

  virtual std::string words(std::string_view about_pools) const = 0;
  virtual std::string address_of(std::string_view path) const = 0;
};

struct Source {
  std::string file;
  std::filesystem::path folder;       // What the cluster's paths are relative to.
  std::string cluster;                // Its name, in a file that has several.
  std::vector<std::string> overlays;  // The names of the files that were laid over `file`.

  // A scalar's own position; for a list or mapping, its key's.
  std::map<std::string, core::Position, std::less<>> positions;

  // What could not be decoded, and so holds its default. Checks that read it would only add false findings.
  PathSet broken;

  // For each `arm`, `body` and `values` by its path: the JSON pointers of the secrets within it.
  std::map<std::string, std::set<std::string>, std::less<>> secrets;

  // For each key whose value comes from an `arm:` patch, the path there.
  std::map<std::string, std::string, std::less<>> patched;

  std::vector<Link> links;

  std::shared_ptr<const Translation> translation;  // Null for a file of ours.

  std::set<std::string> secrets_at(std::string_view path) const {
    const auto found = secrets.find(path);
    return found != secrets.end() ? found->second : std::set<std::string>();
  }

  const std::string& file_of(core::Position position) const {
    return position.layer == 0 ? file : overlays.at(position.layer - 1);
  }

  bool is_written(std::string_view path) const { return positions.contains(path); }

  bool is_patched(std::string_view path) const { return patched.contains(path); }
  bool is_only_patched(std::string_view path) const { return is_patched(path) && !is_written(path); }

  // Whether this, a part of it or something around it is broken.
  bool is_broken(std::string_view path) const { return broken.touches(path); }

  // Whether this is broken as a whole.
  bool is_lost(std::string_view path) const { return broken.covers(path); }

  // An error at the path, or at its nearest written parent if it is a default, or where a patch sets it.
  core::Diagnostic diagnose(std::string rule, std::string path, std::string message, std::string help = {}) const;

  // The same before its translation, for a caller that has more to add.
  core::Diagnostic diagnose_in_our_words(std::string rule, std::string path, std::string message,
                                         std::string help) const;

  bool excuses(std::string_view rule, std::string_view path) const {
    return translation && translation->excuses(rule, path);
  }
  std::string translated(std::string text) const { return translation ? translation->words(text) : std::move(text); }
};

std::string item_path(std::string_view list, std::size_t index);

// Far above real use. They bound the time and memory that any file can take.
inline constexpr std::size_t most_items = 1000;     // In one list or mapping of the format.
inline constexpr std::size_t longest_value = 2048;  // In bytes, of a key or a value of the format.
inline constexpr std::size_t most_clusters = 2000;
inline constexpr std::size_t most_findings = 10'000;

// Puts them in the order of the file. Past `most_findings`, one error takes the place of the rest.
void sort_and_limit(std::vector<core::Diagnostic>& diagnostics);

}  // namespace azkctl::config
