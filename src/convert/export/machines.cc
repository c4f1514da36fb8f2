// Availability sets, scale sets and VMs for azurerm.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/pki/digest.h"
#include "convert/draft.h"
#include "convert/export/terraform_writer.h"

namespace azkctl::convert {
namespace {

// `account` is the block that has the key, from the machine's.
void fill_machine(TerraformWriter& writer, hcl::Section& block, std::string_view table, const std::string& account,
                  Json& body) {
  const Json user = core::at(body, "/properties/osProfile/adminUsername");
  constexpr auto pointer = "/properties/osProfile/customData";
  const std::string script = pki::from_base64(core::text_at(body, pointer)).value_or("");
  if (!script.empty()) {
    const std::string name = fmt::format("cloud-init-{}.yaml", pki::short_hash(script, 4));
    core::put(body, pointer, verbatim(fmt::format("filebase64({})", writer.add_file(name, script))));
  }
  writer.fill(block, table, body);
  if (!user.is_null()) block.set(account + "admin_ssh_key.username", writer.expression(user));
  // Azure never returns it, and the provider replaces a VM to change it.
  if (!script.empty() && table == "vm") writer.ignore(block, "custom_data");
}

// The provider's VM takes no data disk at creation. The first boot waits for this one to appear.
void write_vm(TerraformWriter& writer, const ResourceId& id, Json& body) {
  const Json place{{"location", body["location"]}, {"tags", core::at(body, "/tags")}};
  const Json zone = take(body, "/zones");
  hcl::Section& vm = writer.add_located("linux_virtual_machine", id);
  fill_machine(writer, vm, "vm", "", body);
  if (!zone.empty()) vm.set("zone", writer.expression(zone[0]));
  if (core::list_at(body, "/properties/storageProfile/dataDisks").empty()) return;
  for (Json& disk : body["properties"]["storageProfile"]["dataDisks"]) {
    std::string name = fmt::format("{}-lun{}", id.name(), core::integer_at(disk, "/lun"));
    for (const Json& live :
         core::list_at(engine::body_in(writer.subject.live, id), "/properties/storageProfile/dataDisks")) {
      if (core::at(live, "/lun") == core::at(disk, "/lun")) name = core::text_at(live, "/name");
    }
    const ResourceId disk_id = id.group().provided(types::disk, name);
    hcl::Section& block = writer.add_located("managed_disk", disk_id);
    disk.update(place);
    writer.fill(block, "disk", disk);
    if (!zone.empty()) block.set("zone", writer.expression(zone[0]));
    hcl::Section& link =
        writer.add_link("virtual_machine_data_disk_attachment", id.name(), id.child("dataDisks", name).text());
    link.attributes = {{"virtual_machine_id", writer.attribute(id, "id")},
                       {"managed_disk_id", writer.attribute(disk_id, "id")}};
    writer.fill(link, "attachment", disk);
    if (!writer.subject.live.empty()) writer.ignore(link, "create_option");
  }
}

void write_scale_set(TerraformWriter& writer, const ResourceId& id, Json& body) {
  const bool is_flex = core::text_at(body, "/properties/orchestrationMode") == "Flexible";
  const bool scales = !core::at(body, "/tags/cluster-autoscaler-enabled").is_null();
  const Json model = take(body, "/properties/virtualMachineProfile");
  if (model.is_object()) body["properties"].update(model);
  hcl::Section& set =
      writer.add_located(is_flex ? "orchestrated_virtual_machine_scale_set" : "linux_virtual_machine_scale_set", id);
  fill_machine(writer, set, is_flex ? "flex" : "uniform", is_flex ? "os_profile.linux_configuration." : "", body);
  // Without a model Azure returns none of these, and the provider would replace the set to write its defaults.
  if (!model.is_object() && !writer.subject.live.empty())
    writer.ignore(set, "priority, max_bid_price, extensions_time_budget");
  if (!model.is_object()) return;
  for (Json& disk : body["properties"]["storageProfile"]["dataDisks"])
    writer.fill(set.sections.emplace_back("data_disk"), "model-disk", disk);
  for (Json& nic : body["properties"]["networkProfile"]["networkInterfaceConfigurations"]) {
    hcl::Section& block = set.sections.emplace_back("network_interface");
    block.set("name", writer.expression(take(nic, "/name")));
    writer.fill(block, "model-nic", nic);
    for (Json& address : nic["properties"]["ipConfigurations"]) {
      hcl::Section& inner = block.sections.emplace_back("ip_configuration");
      inner.set("name", writer.expression(take(address, "/name")));
      writer.fill(inner, "model-address", address);
    }
  }
  // The cloud controller adds its backend pools, and the autoscaler sets the size.
  writer.ignore(set, "network_interface[0].ip_configuration[0].load_balancer_backend_address_pool_ids");
  if (scales) writer.ignore(set, "instances");
}

}  // namespace

void write_machines(TerraformWriter& writer, const engine::Resource& resource, Json& body) {
  const ResourceId& id = resource.id;
  if (id.is_a(types::availability_set)) writer.fill(writer.add_located("availability_set", id), "set", body);
  if (id.is_a(types::scale_set)) write_scale_set(writer, id, body);
  if (id.is_a(types::vm)) write_vm(writer, id, body);
}

}  // namespace azkctl::convert
