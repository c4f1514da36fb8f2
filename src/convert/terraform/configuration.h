// A Terraform configuration as the resources that it would make, with no Terraform installed.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "convert/draft.h"
#include "terraform/hcl/evaluate.h"

namespace azkctl::convert {

// One resource or data source, after `count` and `for_each`.
struct Instance {
  std::string address;  // As `module.net.azurerm_subnet.each["a"]`.
  std::string type;
  bool is_data = false;
  Place place;
  std::vector<Place> calls;  // Of the modules around it, the outermost first.

  hcl::Value written;  // Its arguments, without those that are null. Inner blocks are lists of objects.
  std::map<std::string, Place> places;  // By their addresses, as far as they have lines.
  std::set<std::string> ignored;        // The last names of the paths in `ignore_changes`.
  bool prevents_destroy = false;

  hcl::Value subscription;  // Its provider's. Null if that names none.

  // Its value in other resources' expressions. An unknown argument becomes a reference to itself, so that two uses of
  // it compare equal. Its id is a reference with an outline.
  hcl::Value seen() const;

  void set_argument(const std::string& name, hcl::Value value);  // In `written`.
};

// A resource or a module of which no instance could be made.
struct LeftOut {
  std::string address;
  std::string type;     // A module's name.
  std::string unknown;  // The unknown value that it depends on, as `var.pools`.
};

// A value in a file of variables whose name no `variable` block declares.
struct UndeclaredValue {
  hcl::Span span;
  std::string name;
  std::string meant;  // A variable that is spelt nearly so, and that gets no value.
};

struct Configuration {
  std::vector<Instance> instances;
  std::vector<LeftOut> left_out;
  std::vector<UndeclaredValue> undeclared;
  bool is_before_azurerm5 = false;             // By its lock file, or else by its root module's constraint.
  std::shared_ptr<const Configuration> files;  // Of a plan or a state: its folder, if that is at hand.
  std::map<std::string, std::string> paths;    // Of the files that `file` read, by their trimmed content.
  hcl::Entries inputs;                         // Of a plan, the values that its root variables had.
  bool is_exact = false;                       // From `terraform show`, so every argument is there, written or not.
  std::vector<std::string> secrets;            // The texts in the values of sensitive variables.
};

// The start of the source of what `file` could not read. Its path follows.
inline constexpr std::string_view unread_file = "the file ";

struct Variables {
  std::vector<std::string> files;
  std::vector<std::string> settings;     // As NAME=VALUE. They override the files.
  std::vector<std::string> environment;  // The same, from TF_VAR_NAME. The files override them.
  std::string workspace;                 // Empty: the one that is selected in the folder.
  std::string subscription;              // For a provider that names none.
  hcl::Entries planned;                  // A plan's values. They override all others that differ.
};

// A folder or one of its files, or the output of `terraform show -json`, for which "-" is standard input.
Result<Configuration> read_terraform(const std::filesystem::path& path, const Variables& variables, Imported& into);

// What cannot be expanded, as a module that has not been fetched, is reported in `into`.
Result<Configuration> read_terraform_folder(const std::filesystem::path& folder, const Variables& variables,
                                            Imported& into);

// The blocks of a folder's *.tf and *.tf.json files, with the overrides merged in. Each has its file's name.
struct Declaration {
  hcl::Block block;
  std::string file;
};
Result<std::vector<Declaration>> read_declarations(const std::filesystem::path& folder);

// The file's text as UTF-8, if it is a regular file within the limit.
Result<std::string> read_source(const std::filesystem::path& path);

hcl::Value absolute_path(const std::filesystem::path& path);

// Terraform's functions of files, hashes and YAML. Paths are relative to `root`.
std::optional<Result<hcl::Value>> call_outside(const std::string& name, const hcl::Items& arguments,
                                               const std::filesystem::path& root, hcl::Budget& budget,
                                               Configuration& configuration);

}  // namespace azkctl::convert
