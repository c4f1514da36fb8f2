// The azurerm configuration of one cluster while it is written: its blocks, and how they refer to each other.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "blueprint/site.h"
#include "convert/export/export.h"
#include "terraform/hcl/write.h"

namespace azkctl::convert {

inline constexpr std::string_view azapi_resource = "azapi_resource";

class TerraformWriter {
 public:
  explicit TerraformWriter(const Subject& exported);

  // Starts a resource of the graph, whose blocks follow. Returns its body, with expressions for what is not known yet.
  Json begin(const engine::Resource& resource);

  // Notes what is left in the body, and makes the first block wait for what it does not refer to.
  void end(Json& body);

  // A block that others refer to by this id, and that an import block finds by it. `type` lacks its `azurerm_`.
  hcl::Section& add(std::string_view type, const ResourceId& id, const std::string& label);

  // The same with its name and group.
  hcl::Section& add_located(std::string_view type, const ResourceId& id);

  // A block that completes the resource, so that whatever waits for that waits for this too.
  hcl::Section& add_link(std::string_view type, const std::string& label, const std::string& import_id);

  std::string look_up(std::string_view type, const ResourceId& id);  // Adds a data source, and returns its address.
  std::string provider_for(const ResourceId& subscription);  // Adds one for another subscription, and returns its name.
  std::string attribute(const ResourceId& id, std::string_view name);

  // Moves the table's values from the body into the block.
  void fill(hcl::Section& block, std::string_view table, Json& body);
  std::string expression(const Json& value);
  // Adds a file beside the code, unless one has that content. Returns the expression of its path.
  std::string add_file(const std::string& name, const std::string& content);
  std::string add_variable(const std::string& name, const std::string& description);  // Returns its expression.
  void ignore(hcl::Section& block, const std::string& argument);

  Exported finish();

  const Subject& subject;
  const blueprint::Site site;
  std::vector<std::string> notes;

 private:
  hcl::Section& declare(std::string_view type, const std::string& label, const std::string& import_id, bool is_data);
  std::string id_expression(const std::string& text);
  std::string reference_expression(const engine::Reference& reference);

  const engine::Resource* current_ = nullptr;
  hcl::Section* first_ = nullptr;
  std::string last_address_;
  hcl::Section main_;
  hcl::Section variables_;
  hcl::Section imports_;
  std::map<std::string, std::string> files_;
  std::set<std::string> taken_;
  std::map<ResourceId, std::string> addresses_;
  std::map<ResourceId, std::vector<std::string>> links_;
};

// The blocks of one resource. Each takes what it writes out of the body.
void write_network_resource(TerraformWriter& writer, const engine::Resource& resource, Json& body);
void write_entry(TerraformWriter& writer, const engine::Resource& resource, Json& body);
void write_machines(TerraformWriter& writer, const engine::Resource& resource, Json& body);

// Text that is already an expression, as a value within a body.
Json verbatim(const std::string& expression);

}  // namespace azkctl::convert
