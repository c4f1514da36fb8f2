#include "convert/export/terraform_writer.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "convert/azurerm.h"
#include "convert/draft.h"

namespace azkctl::convert {
namespace {

// The value as the provider's argument takes it.
Json as_argument(const Json& value, std::string_view form) {
  if (form == "negated") return value == false;
  if (form == "one") return Json::array({value});
  if (form != "ids" && form != "keys") return value;
  Json ids = Json::array();
  for (const auto& item : value.items())
    ids.push_back(form == "keys" ? Json(item.key()) : core::at(item.value(), "/id"));
  return ids;
}

void replace_text(Json& value, const std::string& text, const Json& other) {
  if (value == text) {
    value = other;
  } else if (value.is_structured()) {
    for (Json& item : value) replace_text(item, text, other);
  }
}

std::string versions_file(const Subject& subject, bool needs_azapi) {
  hcl::Section file;
  file.inner("terraform").set("required_version", hcl::quote(">= 1.5"));
  file.inner("terraform")
      .set("required_providers.azurerm",
           hcl::write_map({{"source", hcl::quote("hashicorp/azurerm")}, {"version", hcl::quote("~> 4.74")}}));
  hcl::Section& provider = file.inner(R"(provider "azurerm")");
  provider.inner("features");
  provider.set("resource_provider_registrations", hcl::quote("none"));
  if (subject.cluster.subscription) provider.set("subscription_id", hcl::quote(*subject.cluster.subscription));
  if (!needs_azapi) return hcl::write(file);
  file.inner("terraform")
      .set("required_providers.azapi",
           hcl::write_map({{"source", hcl::quote("Azure/azapi")}, {"version", hcl::quote("~> 2.0")}}));
  if (subject.cluster.subscription)
    file.inner(R"(provider "azapi")").set("subscription_id", hcl::quote(*subject.cluster.subscription));
  return hcl::write(file);
}

}  // namespace

// It is held as binary JSON, which no value from a user's file can be.
Json verbatim(const std::string& expression) { return Json::binary({expression.begin(), expression.end()}); }

TerraformWriter::TerraformWriter(const Subject& exported)
    : subject(exported), site(exported.cluster, exported.subscription), notes(export_notes(exported.cluster)) {}

Json TerraformWriter::begin(const engine::Resource& resource) {
  current_ = &resource;
  first_ = nullptr;
  Json body = plain_body(resource);
  if (subject.ssh_public_key)
    replace_text(body, *subject.ssh_public_key,
                 verbatim(fmt::format("trimspace(file({}))", add_file("ssh.pub", *subject.ssh_public_key + "\n"))));
  for (const engine::Reference& reference : resource.references) {
    const Json referent = verbatim(reference_expression(reference));
    if (reference.placeholder.empty()) {
      core::put(body, reference.pointer, referent);
    } else {
      replace_text(body, reference.placeholder, referent);
    }
  }
  for (const Input& input : inputs_of(resource)) {
    // As long as nothing else is set there, AKS makes the Windows account by itself.
    if (input.generated == engine::Generated::Password &&
        core::at(body, "/properties/windowsProfile") == Json{{"adminUsername", "azureuser"}}) {
      take(body, "/properties/windowsProfile");
      continue;
    }
    hcl::Section& variable = variables_.inner(fmt::format("variable {}", hcl::quote(input.name)));
    variable.set("description", hcl::quote(input.is_key() ? "An OpenSSH public key for the machines."
                                                          : fmt::format("{} of the {}.", engine::dotted(input.pointer),
                                                                        resource.label)));
    variable.set("type", input.is_number ? "number" : "string");
    if (!input.is_key()) variable.set("sensitive", "true");
    put_deep(body, input.pointer, verbatim("var." + input.name));
  }
  return body;
}

void TerraformWriter::end(Json& body) {
  if (first_ == nullptr)
    return notes.push_back(
        fmt::format("The {} is not included: azkctl knows no resource of azurerm's for it.", current_->label));
  for (const std::string& pointer : leaves_of(body))
    notes.push_back(fmt::format("{} of the {} is not included: azkctl knows no argument of azurerm's for it.",
                                engine::dotted(pointer), current_->label));
  const std::string text = hcl::write(*first_);
  std::vector<std::string> awaited;
  for (const ResourceId& id : current_->needs) {
    // A role has no attribute that its holder could refer to. All else is referred to, or is awaited by a link.
    // Nor does a cluster refer to the peerings and routes that it needs.
    const auto needed = std::ranges::find(subject.graph, id, &engine::Resource::id);
    const bool is_claimed = needed != subject.graph.end() && needed->rank != 0;
    if (addresses_.contains(id) &&
        (id.is_a(types::role_assignment) || (is_claimed && !text.contains(addresses_.at(id) + "."))))
      awaited.push_back(addresses_.at(id));
    if (links_.contains(id) && (text.contains(addresses_[id] + ".") || id.is_a(types::nat_gateway)))
      awaited.append_range(links_.at(id));
  }
  if (!awaited.empty()) first_->set("depends_on", hcl::write_list(awaited));
}

hcl::Section& TerraformWriter::declare(std::string_view type, const std::string& label, const std::string& import_id,
                                       bool is_data) {
  const std::string kind = type == azapi_resource ? std::string(type) : fmt::format("azurerm_{}", type);
  const auto address_of = [&](const std::string& name) {
    return fmt::format("{}{}.{}", is_data ? "data." : "", kind, name);
  };
  std::string name = identifier_from(label);
  for (int number = 2; !taken_.insert(address_of(name)).second; ++number)
    name = fmt::format("{}_{}", identifier_from(label), number);
  last_address_ = address_of(name);
  if (!subject.live.empty() && !import_id.empty())
    imports_.sections.push_back(
        {.header = "import", .attributes = {{"to", last_address_}, {"id", hcl::quote(import_id)}}});
  return main_.sections.emplace_back(fmt::format(R"({} "{}" "{}")", is_data ? "data" : "resource", kind, name));
}

hcl::Section& TerraformWriter::add(std::string_view type, const ResourceId& id, const std::string& label) {
  const bool is_role = id.is_a(types::role_assignment);
  const std::string live_name = ResourceId(core::text_at(engine::body_in(subject.live, id), "/id")).name();
  const std::string import_id = is_role                  ? id.parent().provided(id.type(), live_name).text()
                                : type == azapi_resource ? fmt::format("{}?api-version={}", id, current_->api_version)
                                : id.is_a(types::diagnostic_setting) ? fmt::format("{}|{}", id.parent(), id.name())
                                                                     : id.text();
  hcl::Section& block = declare(type, label, import_id, false);
  addresses_[id] = last_address_;
  if (!is_role) block.set("name", hcl::quote(id.name()));
  if (first_ == nullptr) first_ = &block;
  return block;
}

hcl::Section& TerraformWriter::add_located(std::string_view type, const ResourceId& id) {
  hcl::Section& block = add(type, id, id.name());
  block.set("resource_group_name", attribute(id.group(), "name"));
  return block;
}

hcl::Section& TerraformWriter::add_link(std::string_view type, const std::string& label, const std::string& import_id) {
  hcl::Section& block = declare(type, label, import_id, false);
  links_[current_->id].push_back(last_address_);
  return block;
}

std::string TerraformWriter::look_up(std::string_view type, const ResourceId& id) {
  hcl::Section& block = declare(type, id.name(), "", true);
  const std::string address = last_address_;
  block.set("name", hcl::quote(id.name()));
  if (id.is_a(types::subnet)) block.set("virtual_network_name", attribute(id.parent(), "name"));
  if (!id.is_a(types::group)) block.set("resource_group_name", attribute(id.group(), "name"));
  if (id == current_->id) addresses_[id] = address;
  return address;
}

std::string TerraformWriter::provider_for(const ResourceId& subscription) {
  const std::string alias = identifier_from("of_" + subscription.name());
  if (taken_.insert("azurerm." + alias).second) {
    hcl::Section& provider = main_.sections.emplace_front(R"(provider "azurerm")");
    provider.attributes = {{"alias", hcl::quote(alias)},
                           {"subscription_id", hcl::quote(subscription.name())},
                           {"resource_provider_registrations", hcl::quote("none")}};
    provider.inner("features");
  }
  return "azurerm." + alias;
}

std::string TerraformWriter::attribute(const ResourceId& id, std::string_view name) {
  if (addresses_.contains(id)) return fmt::format("{}.{}", addresses_.at(id), name);
  return name == "name" ? hcl::quote(id.name()) : id_expression(id.text());
}

std::string TerraformWriter::id_expression(const std::string& text) {
  const ResourceId id(text);
  if (addresses_.contains(id) && (id != current_->id || !current_->sent_whole)) return attribute(id, "id");
  if (id == site.node_group && addresses_.contains(site.managed_cluster))
    return attribute(site.managed_cluster, "node_resource_group_id");
  if (current_->sent_whole) {
    for (const auto& [known, address] : std::views::reverse(addresses_)) {
      if (!known.is_a(types::group) && id.lies_within(known) && !id.lies_within(current_->id))
        return fmt::format("\"${{{}.id}}{}", address, hcl::quote(text.substr(known.text().size())).substr(1));
    }
  }
  const std::string start = ResourceId::of_subscription(any_subscription).text();
  if (!text.starts_with(start)) return hcl::quote(text);
  main_.inner(R"(data "azurerm_subscription" "current")");
  return "\"${data.azurerm_subscription.current.id}" + hcl::quote(text.substr(start.size())).substr(1);
}

std::string TerraformWriter::reference_expression(const engine::Reference& reference) {
  const std::string& source = reference.sources[0];
  if (const ResourceId identity = principal_identity_of(subject, reference); !identity.empty())
    return look_up("user_assigned_identity", identity) + ".principal_id";
  if (addresses_.contains(reference.target) && addresses_.at(reference.target).starts_with(azapi_resource))
    return attribute(reference.target, "output." + engine::dotted(source));
  return attribute(reference.target, source == "/identity/principalId"    ? "identity[0].principal_id"
                                     : source.ends_with("/objectId")      ? "kubelet_identity[0].object_id"
                                     : source.ends_with("/principalId")   ? "principal_id"
                                     : source.ends_with("/clientId")      ? "client_id"
                                     : source.ends_with("/issuerURL")     ? "oidc_issuer_url"
                                     : source.ends_with("/addressPrefix") ? "address_prefixes[0]"
                                     : source.ends_with("/ipPrefix")      ? "ip_prefix"
                                     : source.ends_with("/ipAddress")     ? "ip_address"
                                                                          : "private_ip_address");
}

std::string TerraformWriter::expression(const Json& value) {
  if (value.is_binary()) return {value.get_binary().begin(), value.get_binary().end()};
  if (value.is_string()) return id_expression(value.get<std::string>());
  if (!value.is_structured()) return core::dump(value);
  std::vector<std::string> items;
  std::vector<std::pair<std::string, std::string>> entries;
  for (const auto& item : value.items()) entries.emplace_back(item.key(), items.emplace_back(expression(item.value())));
  return value.is_array() ? hcl::write_list(items) : hcl::write_map(entries);
}

void TerraformWriter::fill(hcl::Section& block, std::string_view table, Json& body) {
  const std::vector<Row>& rows = rows_of(table);
  for (const Row& row : rows) {
    if (row.argument.empty() || row.pointer.empty() || (row.is_old && !row.is_default(core::at(body, row.pointer))))
      continue;
    const Json value = take(body, row.pointer);
    if (row.is_default(value)) continue;
    if (row.form == "block") {
      hcl::Section* inner = &block;
      for (const std::string_view name : core::split(row.argument, '.')) inner = &inner->inner(name);
    } else {
      block.set(row.argument, expression(as_argument(value, row.form)));
    }
  }
  unmapped(body, rows);
}

std::string TerraformWriter::add_file(const std::string& name, const std::string& content) {
  auto file = std::ranges::find_if(files_, [&](const auto& each) { return each.second == content; });
  if (file == files_.end()) file = files_.emplace(name, content).first;
  return fmt::format(R"("${{path.module}}/{}")", file->first);
}

std::string TerraformWriter::add_variable(const std::string& name, const std::string& description) {
  variables_.inner(fmt::format("variable {}", hcl::quote(name))).attributes = {{"description", hcl::quote(description)},
                                                                               {"type", "string"}};
  return "var." + name;
}

void TerraformWriter::ignore(hcl::Section& block, const std::string& argument) {
  auto& attributes = block.inner("lifecycle").attributes;
  const std::string before =
      attributes.empty() ? "[" : attributes[0].second.substr(0, attributes[0].second.size() - 1) + ", ";
  attributes = {{"ignore_changes", before + argument + "]"}};
}

Exported TerraformWriter::finish() {
  main_.comments = {fmt::format("The cluster {}, exported by azkctl.", subject.cluster.name)};
  main_.comments.append_range(notes);
  const bool needs_azapi =
      std::ranges::any_of(taken_, [](const std::string& each) { return each.starts_with(azapi_resource); });
  Exported result{{{"main.tf", hcl::write(main_)}, {"versions.tf", versions_file(subject, needs_azapi)}}, notes};
  if (!variables_.sections.empty()) result.files["variables.tf"] = hcl::write(variables_);
  if (!imports_.sections.empty()) result.files["imports.tf"] = hcl::write(imports_);
  result.files.merge(files_);
  return result;
}

}  // namespace azkctl::convert
