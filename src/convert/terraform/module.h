// The evaluation behind `read_terraform_folder`.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "convert/terraform/configuration.h"

namespace azkctl::convert {

struct Evaluation;

// One instance of a module. Each value is computed when it is first asked for, and once. That goes for inputs and
// outputs too, as two modules may each use the other's outputs.
class Module {
 public:
  struct Call {
    Module* caller = nullptr;  // Null for the root module.
    const Declaration* declaration = nullptr;
    std::vector<std::pair<std::string, hcl::Value>> bound;  // `each` or `count`.
    std::string prefix;                                     // Of the addresses within.
    std::string key;                                        // As Terraform's list of fetched modules has it.
    std::filesystem::path folder = ".";                     // From the root module's.
    std::vector<Place> places;                              // Of this call and those around it.
  };

  Module(Evaluation& evaluation, Call call) : evaluation_(evaluation), call_(std::move(call)) {}

  Result<> load();
  const Declaration* declaration(const std::string& name) const;  // Null if there is none.
  std::vector<std::string> variable_names() const;

  // Makes every resource, here and in the modules that it calls.
  Result<> run();

 private:
  struct Declared {
    const Declaration* declaration = nullptr;
    const hcl::Attribute* value = nullptr;  // A local's or an output's.
  };

  Result<> declare(const Declaration& declaration);
  hcl::Scope scope_in(const std::string& file);
  hcl::Scope callers_scope() const;
  Result<hcl::Value> resolve(const std::string& root, std::span<const hcl::Value> steps);
  Result<hcl::Value> value_of(const std::string& name);
  Result<hcl::Value> compute(const std::string& name, const Declared& declared);
  Result<std::optional<hcl::Value>> input(const std::string& name) const;
  Result<hcl::Value> variable(const hcl::Block& block, hcl::Scope& scope);
  Result<hcl::Value> expand(const std::string& address, const Declaration& declaration, hcl::Scope& scope);
  hcl::Value leave_out(const std::string& address, const Declaration& declaration, const hcl::Attribute& repeat,
                       const hcl::Value& unknown);
  Result<hcl::Value> make(const std::string& address, const Declaration& declaration, hcl::Scope& scope);

  // In calls.cc.
  Result<hcl::Value> call(const std::string& address, const Declaration& declaration, hcl::Scope& scope);
  Result<hcl::Value> outputs_of(const hcl::Value& callees);
  Result<hcl::Value> read_module(const std::string& name, std::span<const hcl::Value> steps);
  Result<hcl::Value> subscription_of(const hcl::Expression& provider, hcl::Scope& scope);
  Result<hcl::Value> subscription_of(const std::string& provider, const hcl::Value& key);

  Evaluation& evaluation_;
  Call call_;
  std::map<std::string, Declared> declared_;  // By the name that expressions use.
  std::map<std::string, Result<hcl::Value>> values_;
  std::vector<std::unique_ptr<Module>> callees_;
};

// What the modules of one configuration share.
struct Evaluation {
  std::filesystem::path root;
  const Variables& variables;
  Imported& into;
  hcl::Entries inputs;  // The root module's.
  hcl::Budget budget;
  Configuration result;
  std::size_t instances = 0;
  std::map<std::filesystem::path, std::vector<Declaration>> folders;
  std::map<std::string, std::filesystem::path> fetched;  // The folders that `terraform init` made, by their keys.
};

// Terraform would stop at such an error. Here it matters only if the value is one that the cluster needs.
Result<hcl::Value> or_unknown(Result<hcl::Value> value);

// Fills in what the resource's block says: `written`, `places` and the lifecycle.
Result<> read_arguments(const hcl::Block& block, hcl::Scope& scope, Instance& instance);

// From the environment, the files and the flags, in Terraform's order.
Result<hcl::Entries> read_inputs(const Module& root, Evaluation& evaluation);

// As `azurerm` or `azurerm.prod`.
std::string provider_name(const hcl::Block& provider);

Result<hcl::Block> parse_json_blocks(std::string_view source, const std::string& file);

}  // namespace azkctl::convert
