// A cloud with a network, and the bodies of machines and scale sets to put on it.
#pragma once

#include "base/pki/digest.h"
#include "local/azure/cloud_test.h"

namespace azkctl::local::azure {

class ComputeTest : public CloudTest {
 protected:
  static inline const std::string compute = group + "/providers/Microsoft.Compute";
  static inline const std::string machine = compute + "/virtualMachines/one";
  static inline const std::string set = compute + "/virtualMachineScaleSets/pool";

  void SetUp() override { start_with_network({}); }

  void start_with_network(Options options) {
    start(std::move(options));
    ASSERT_EQ(make_network("10.1.0.0/21"), "");
  }

  static std::string of_network(const std::string& path) { return group + "/providers/Microsoft.Network/" + path; }
  static std::string interface_of(const std::string& name) { return of_network("networkInterfaces/" + name); }

  static Json patched(Json body, const Json& patch) {
    if (!patch.is_null()) body.merge_patch(patch);
    return body;
  }

  static Json with(std::string_view pointer, Json value, Json body = Json::object()) {
    body[Json::json_pointer(std::string(pointer))] = std::move(value);
    return body;
  }

  // As `finish`, with every machine booting meanwhile.
  std::string change(const std::string& method, const std::string& path, const Json& body) {
    const Exchange started = send(method, path, body.dump());
    if (!started.headers.contains("Azure-AsyncOperation")) return started.code();
    boot_all();
    const Exchange ended = poll(started);
    return ended.at("/status") == "InProgress" ? "InProgress" : ended.code();
  }
  std::string put(const std::string& path, const Json& body) { return change("PUT", path, body); }

  void boot_all() {
    for (const Machine& each : cloud->machines()) cloud->booted(each.uid, {});
  }

  GuestJob only_job() {
    const std::vector<GuestJob> jobs = cloud->guest_jobs();
    EXPECT_EQ(jobs.size(), 1U);
    return jobs.empty() ? GuestJob() : jobs.front();
  }

  // With a merge patch on the properties of its IP configuration.
  static Json interface_body(const Json& patch = nullptr) {
    const Json configuration = {{"name", "ip"}, {"properties", patched(with("/subnet/id", subnet), patch)}};
    return with("/properties/ipConfigurations/0", configuration, {{"location", "eastus"}});
  }

  static Json profile() {
    return with("/osProfile/customData", pki::base64("#cloud-config\n"), Json::parse(R"({
      "storageProfile": {"imageReference":
        {"publisher": "Canonical", "offer": "ubuntu-24_04-lts", "sku": "server", "version": "latest"}},
      "osProfile": {"adminUsername": "ops", "linuxConfiguration": {"disablePasswordAuthentication": true,
        "ssh": {"publicKeys": [{"path": "/home/ops/.ssh/authorized_keys", "keyData": "ssh-ed25519 AAAA"}]}}}})"));
  }

  static Json machine_body(const std::string& name, const Json& patch = nullptr) {
    Json properties = with("/networkProfile/networkInterfaces/0/id", interface_of(name), profile());
    properties["hardwareProfile"]["vmSize"] = "Standard_D2s_v3";
    return patched({{"location", "eastus"}, {"properties", properties}}, patch);
  }

  // And its network interface.
  std::string make_machine(const std::string& name, const Json& patch = nullptr) {
    if (cloud->get(interface_of(name))->is_null()) {
      EXPECT_EQ(put(interface_of(name), interface_body()), "");
    }
    return put(compute + "/virtualMachines/" + name, machine_body(name, patch));
  }

  static Json bare_set_body() {
    return Json::parse(R"({"location": "eastus", "properties":
      {"orchestrationMode": "Flexible", "platformFaultDomainCount": 3, "singlePlacementGroup": false}})");
  }

  static Json set_body(const std::string& mode, int capacity, const Json& patch = nullptr) {
    Json model = with("/osProfile/computerNamePrefix", "pool", profile());
    model["networkProfile"]["networkInterfaceConfigurations"].push_back(
        {{"name", "nic"}, {"properties", with("/primary", true, interface_body()["properties"])}});
    if (mode == "Flexible") model["networkProfile"]["networkApiVersion"] = "2020-11-01";
    Json body = with("/properties/virtualMachineProfile", model, bare_set_body());
    body["sku"] = {{"name", "Standard_D2s_v3"}, {"capacity", capacity}};
    body["properties"].update({{"orchestrationMode", mode}, {"platformFaultDomainCount", 1}});
    if (mode == "Uniform") body["properties"]["overprovision"] = false;
    return patched(body, patch);
  }

  static Json extension_body(const std::string& script) {
    return {{"properties",
             {{"publisher", "Microsoft.Azure.Extensions"},
              {"type", "CustomScript"},
              {"typeHandlerVersion", "2.1"},
              {"protectedSettings", {{"script", pki::base64(script)}}}}}};
  }

  std::string make_disk(const std::string& name, const Json& patch = nullptr) {
    const std::string id = compute + "/disks/" + name;
    EXPECT_EQ(put(id, patched(Json::parse(R"({"location": "eastus",
      "properties": {"creationData": {"createOption": "Empty"}, "diskSizeGB": 8}})"),
                              patch)),
              "");
    return id;
  }

  // A patch that attaches these disks, from LUN 0 on.
  static Json attaching(const std::vector<std::string>& disks) {
    Json list = Json::array();
    for (const std::string& id : disks)
      list.push_back({{"lun", list.size()}, {"createOption", "Attach"}, {"managedDisk", {{"id", id}}}});
    return with("/properties/storageProfile/dataDisks", list);
  }
};

}  // namespace azkctl::local::azure
