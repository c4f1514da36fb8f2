// Sends the writes of recorded Azure traffic to the local cloud, and compares the shape of its answers with Azure's,
// both ways.
#include <cstdlib>
#include <filesystem>
#include <regex>
#include <set>

#include <fmt/format.h>

#include "base/core/file.h"
#include "local/azure/compute/compute_test.h"

namespace azkctl::local::azure {
namespace {

const std::filesystem::path recordings = AZKCTL_SOURCE_DIR "/../shared/azure/recordings";

// What Azure sent and the local cloud does not: add-ons, extensions and tags from the recording subscription's policy,
// the performance figures of disks, a load balancer's references between its own parts, and fields of preview versions.
constexpr std::array not_simulated{"/addonProfiles",
                                   "/diskIOPSReadWrite",
                                   "/diskMBpsReadWrite",
                                   "/properties/tier",
                                   "/0/properties/inboundNat",
                                   "/inboundNatPools/0/properties/",
                                   "/controlPlanePluginProfiles",
                                   "/podLinkLocalAccess",
                                   "/diskCSIDriver/version",
                                   "/tags/platformsettings",
                                   "/tags/azsecpack",
                                   "/tags/createdAt",
                                   "/extensionProfile/extensions/"};

// The pointers to the values that are not empty, each with its JSON type.
std::set<std::string> shape_of(const Json& body) {
  std::set<std::string> shape;
  const Json leaves = body.flatten();
  for (const auto& [pointer, value] : leaves.items()) {
    const auto in_pointer = [&](const char* part) { return pointer.contains(part); };
    if (!value.is_null() && std::ranges::none_of(not_simulated, in_pointer))
      shape.insert(pointer + ": " + value.type_name());
  }
  return shape;
}

// What the local cloud returns, though no stable version's recording shows it for that type, and why it does.
constexpr auto of_a_preview = "the recorded request, of a preview version, has sent it";
constexpr auto as_on_a_vm = "the defaults of a VM in vm-direct-put-etag-412, whose type in Compute's spec is the same";
constexpr auto only_ours = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"managedClusters /properties/networkProfile/podLinkLocalAccess", of_a_preview},
    {"managedClusters /properties/enablePodSecurityPolicy", of_a_preview},
    {"managedClusters /properties/agentPoolProfiles/*/enableCustomCATrust", of_a_preview},
    {"managedClusters /properties/agentPoolProfiles/*/nodeInitializationTaints", of_a_preview},
    {"managedClusters /properties/agentPoolProfiles/*/workloadRuntime", of_a_preview},
    {"managedClusters/agentPools /properties/enableCustomCATrust", of_a_preview},
    {"managedClusters/agentPools /properties/workloadRuntime", of_a_preview},
    {"virtualMachineScaleSets /properties/virtualMachineProfile/osProfile/windowsConfiguration/", as_on_a_vm},
    {"virtualMachineScaleSets/virtualMachines /properties/osProfile/windowsConfiguration/", as_on_a_vm},
});

// As "TYPE POINTER" in lower case, with * for each index or id, for the resource or for each of a list's.
std::set<std::string> fields_of(const Json& body) {
  std::set<std::string> fields;
  for (const Json& item : core::list_at(body, "/value")) fields.merge(fields_of(item));
  const std::string type = parse_id(core::text_at(body, "/id")).type;
  if (type.empty()) return fields;
  static const std::regex place("/([0-9]+|~1subscriptions[^/]*)(?=/|$)");
  const Json leaves = body.flatten();
  for (const auto& [pointer, value] : leaves.items()) {
    if (!value.is_null() && !pointer.contains("/tags/"))
      fields.insert(
          core::lower(fmt::format("{} {}", type.substr(type.find('/') + 1), std::regex_replace(pointer, place, "/*"))));
  }
  return fields;
}

std::set<std::string> recorded_fields() {
  std::set<std::string> fields;
  std::vector<std::filesystem::path> files{recordings / "../clusters.jsonl", recordings / "../entries.jsonl"};
  files.append_range(std::filesystem::directory_iterator(recordings));
  for (const std::filesystem::path& file : files) {
    if (file.extension() != ".jsonl") continue;
    const std::string lines = core::read_file(file).value();
    for (const std::string_view line : core::split(core::trim(lines), '\n')) {
      const Json each = Json::parse(line);
      if (!(core::text_at(each, "/url") + core::text_at(each, "/apiVersion")).contains("-preview"))
        fields.merge(fields_of(core::at(each, each.contains("settled") ? "/settled" : "/body")));
    }
  }
  return fields;
}

std::set<std::string> invented_in(const Json& ours) {
  static const std::set<std::string> recorded = recorded_fields();
  std::set<std::string> fields = fields_of(ours);
  std::erase_if(fields, [](const std::string& field) {
    const auto lists_it = [&](const auto& row) { return field.starts_with(core::lower(row.first)); };
    return recorded.contains(field) || std::ranges::any_of(only_ours, lists_it);
  });
  return fields;
}

void expect_nothing_invented(const Json& ours) {
  for (const std::string& field : invented_in(ours)) ADD_FAILURE() << "invented: " << field;
}

// Values that the recording has scrubbed, and versions that are no longer on offer, get ones that work.
std::string localized(std::string text) {
  const std::array<std::pair<const char*, std::string>, 6> replacements{{
      {"https://management.azure.com/subscriptions/[0-]{36}", subscription_path()},
      {"/subscriptions/[0-]{36}", subscription_path()},
      {R"("adminPassword":"SCRUBBED")", R"("adminPassword":"Scrubbed-Password-1")"},
      {R"re("1\.(25\.6|26\.6|28|30)")re", R"("1.33")"},
      {R"("1\.26\.3")", R"("1.33.3")"},
      {R"("1\.27\.1")", R"("1.34.1")"},
  }};
  for (const auto& [pattern, replacement] : replacements)
    text = std::regex_replace(text, std::regex(pattern), replacement);
  return text;
}

class Recording : public CloudTest, public testing::WithParamInterface<const char*> {
 protected:
  // Where Azure chose for itself, its choice goes into the request, as later requests depend on it.
  static Json request_of(const Json& recorded) {
    Json request = core::at(recorded, "/request_body");
    const auto adopt = [&](const char* pointer) {
      core::put(request, pointer, core::at(recorded.at("body"), pointer));
    };
    if (core::at(recorded, "/body/properties/networkProfile/networkPlugin") == "kubenet") {
      adopt("/properties/networkProfile/networkPlugin");
    }
    if (core::at(request, "/properties/kubernetesVersion") == Json("") && recorded["status"] < 300)
      adopt("/properties/kubernetesVersion");
    if (const Json& pool = core::at(request, "/properties/agentPoolProfiles/0");
        pool.is_object() && core::text_at(pool, "/vmSize").empty()) {
      adopt("/properties/agentPoolProfiles/0/vmSize");
      adopt("/properties/agentPoolProfiles/0/osDiskSizeGB");
    }
    if (core::at(recorded, "/body/identity/type") == "SystemAssigned" && !request.contains("identity")) {
      adopt("/identity/type");
    }
    if (core::at(request, "/properties/principalId").is_string()) request["properties"]["principalId"] = principal_id;
    return request;
  }

  void compare(const Json& recorded) {
    const std::string method = core::text_at(recorded, "/method");
    const std::string target = localized(core::text_at(recorded, "/url"));
    SCOPED_TRACE(method + " " + target);
    const ResourceId id = parse_id(target.substr(0, target.find('?')));
    const Json request = request_of(recorded);
    if (method == "PUT" && !id.root.empty() && cloud->get(group_path(id.group))->is_null()) {
      send("PUT", group_path(id.group), Json{{"location", core::at(request, "/location")}}.dump());
    }

    const bool existed = !cloud->get(id.text)->is_null();
    // Of the recorded ETags, only those that were meant to be stale mean the same here.
    http::Headers headers;
    if (recorded["status"] == 412) headers["If-Match"] = core::text_at(recorded, "/request_headers/If-Match");
    const Exchange ours = send(method, url + target, request.is_null() ? "" : localized(request.dump()), headers);
    pass(std::chrono::minutes(1));
    // Some recordings begin after their resource's creation, or catch its group half deleted.
    const bool group_is_gone = core::at(recorded, "/body/error/code") == "ResourceGroupNotFound";
    if (!existed && (recorded["status"] == 200 || (method == "DELETE" && !group_is_gone))) return;
    EXPECT_EQ(ours.status, recorded["status"]) << ours.body;
    EXPECT_EQ(ours.code(), (Exchange{.body = recorded["body"]}.code()));
    for (const auto* name : {"Azure-AsyncOperation", "Location"}) {
      EXPECT_EQ(ours.headers.contains(name), recorded["headers"].contains(name)) << name;
    }
    if (ours.status >= 400) return;
    std::vector<std::string> missing;
    std::ranges::set_difference(shape_of(recorded["body"]), shape_of(ours.body), std::back_inserter(missing));
    EXPECT_EQ(missing, std::vector<std::string>());
    if (!target.contains("-preview")) expect_nothing_invented(ours.body);
    expect_nothing_invented(get(id.text).body);
  }
};

TEST_P(Recording, IsAnsweredInTheSameShape) {
  if (!std::filesystem::exists(recordings)) {
    ASSERT_EQ(std::getenv("CI"), nullptr) << "CI must have the recordings in " << recordings;
    GTEST_SKIP() << "there are no recordings in " << recordings;
  }
  const std::string lines = core::read_file(recordings / (GetParam() + std::string(".jsonl"))).value();
  int compared = 0;
  for (const std::string_view line : core::split(core::trim(lines), '\n')) {
    const Json recorded = Json::parse(line);
    // Reads depend on the moment, and so do the refusals of a busy or slow Azure.
    const bool writes = recorded["method"] == "PUT" || recorded["method"] == "DELETE";
    const bool is_timing =
        recorded["status"] == 429 || core::text_at(recorded, "/body/error/code") == "PrincipalNotFound";
    if (!writes || is_timing) continue;
    compare(recorded);
    ++compared;
  }
  EXPECT_GT(compared, 0);
}

INSTANTIATE_TEST_SUITE_P(Azure, Recording,
                         testing::Values("aks-create-list-credentials-scale-delete", "aks-crud-2024-09-01",
                                         "aks-crud-2025-08-01", "aks-ephemeral-os-disk",
                                         "aks-nodepool-add-scale-delete", "aks-nodepool-autoscale", "aks-nodepool-spot",
                                         "aks-nodepool-windows", "aks-system-pool-taint-400", "aks-upgrade-cluster",
                                         "aks-upgrade-nodepool", "disk-crud",
                                         "identity-role-assignment-principal-not-found", "net-load-balancer",
                                         "net-nat-gateway", "net-nsg-rules", "net-route-table",
                                         "net-vnet-subnet-update", "resource-group-crud", "net-load-balancer-etag-412",
                                         "vm-direct-put-etag-412", "vm-nic-subnet-429-retryable",
                                         "vmss-uniform-direct-put-etag-412", "vmss-uniform-with-lb-crud"));

// Most of Compute's recordings make their resources by templates. What Azure then showed of them is compared.
class RecordedMachines : public ComputeTest {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(recordings)) {
      ASSERT_EQ(std::getenv("CI"), nullptr) << "CI must have the recordings in " << recordings;
      GTEST_SKIP() << "there are no recordings in " << recordings;
    }
    start_with_network({.real_machines = true});
  }

  static Json line_of(const std::string& name, std::size_t index) {
    const std::string lines = core::read_file(recordings / (name + ".jsonl")).value();
    return Json::parse(core::split(lines, '\n').at(index));
  }

  // Apart from what only a real guest agent reports, and from what the recorded request chose and ours does not.
  static void expect_shape(const Json& recorded, const Json& ours, std::vector<std::string> apart = {}) {
    expect_nothing_invented(ours);
    apart.insert(apart.end(),
                 {"/osName", "/osVersion", "/vmAgent", "/time:", "/placementGroupId", "/proximityPlacementGroup"});
    std::vector<std::string> missing;
    std::ranges::set_difference(shape_of(recorded), shape_of(ours), std::back_inserter(missing));
    std::erase_if(missing, [&](const std::string& leaf) {
      return std::ranges::any_of(apart, [&](const std::string& part) { return leaf.contains(part); });
    });
    EXPECT_EQ(missing, std::vector<std::string>());
  }
};

TEST_F(RecordedMachines, AFieldOfPreviewsAloneCountsAsInvented) {
  const Json body{{"id", group_path("g") + "/providers/Microsoft.ContainerService/managedClusters/c"}, {"eTag", "1"}};
  EXPECT_EQ(invented_in(body), std::set<std::string>({"managedclusters /etag"}));
}

TEST_F(RecordedMachines, AnAttachedMachineAndItsBareScaleSet) {
  ASSERT_EQ(put(set, bare_set_body()), "");
  ASSERT_EQ(
      make_machine("one", {{"properties", {{"virtualMachineScaleSet", {{"id", set}}}, {"platformFaultDomain", 0}}}}),
      "");
  expect_shape(line_of("vmss-flex-create", 11)["body"], get(set).body);
  expect_shape(line_of("vmss-flex-create", 23)["body"], get(machine + "?$expand=instanceView").body);
  expect_shape(line_of("vmss-flex-create", 24)["body"], get(interface_of("one")).body,
               {"/publicIPAddress", "/networkSecurityGroup"});
}

TEST_F(RecordedMachines, AFlexibleScaleSetAndItsMachines) {
  ASSERT_EQ(put(set, set_body("Flexible", 2)), "");
  expect_shape(line_of("vmss-flex-list-vms", 8)["body"], get(set).body,
               {"/auxiliary", "/loadBalancerBackend", "/networkSecurityGroup"});
  expect_shape(line_of("vmss-flex-list-vms", 9)["body"], get(compute + "/virtualMachines").body);
}

TEST_F(RecordedMachines, AUniformScaleSetsInstanceViews) {
  ASSERT_EQ(put(set, set_body("Uniform", 1)), "");
  expect_shape(line_of("vmss-uniform-direct-put-etag-412", 7)["body"],
               get(set + "/virtualMachines/0/instanceView").body);
  expect_shape(line_of("vmss-uniform-scale-instances", 46)["body"], get(set + "/instanceView").body);
}

TEST_F(RecordedMachines, AnAvailabilitySet) {
  const std::string classic = compute + "/availabilitySets/workers";
  Json request = line_of("availability-set", 14)["request_body"];
  request["location"] = "eastus";
  const Exchange made = send("PUT", classic, request.dump());
  EXPECT_EQ(made.status, 200);
  expect_shape(line_of("availability-set", 14)["body"], made.body);
  ASSERT_EQ(make_machine("one", {{"properties", {{"availabilitySet", {{"id", classic}}}}}}), "");
  expect_shape(line_of("vm-in-availability-set", 42)["body"], get(classic).body);
  expect_shape(line_of("vm-in-availability-set", 39)["body"], get(machine + "?$expand=instanceView").body, {"/vhd"});
}

TEST_F(RecordedMachines, RunCommands) {
  ASSERT_EQ(make_machine("one"), "");
  Json request = line_of("vm-run-command-managed", 21)["request_body"];
  request["location"] = "eastus";
  const Exchange started = send("PUT", machine + "/runCommands/c", request.dump());
  expect_shape(line_of("vm-run-command-managed", 21)["body"], started.body);
  cloud->finish(only_job().uid, {.exit_code = 127});
  EXPECT_EQ(poll(started).at("/status"), "Succeeded");
  const Json recorded = line_of("vm-run-command-managed", 25)["body"];
  const Exchange read = get(machine + "/runCommands/c?$expand=instanceView");
  expect_shape(recorded, read.body);
  for (const auto* pointer : {"/properties/instanceView/executionMessage", "/properties/instanceView/executionState"}) {
    EXPECT_EQ(read.at(pointer), core::at(recorded, pointer));
  }

  const Exchange action =
      send("POST", machine + "/runCommand", line_of("vm-run-command-action", 21)["request_body"].dump());
  EXPECT_EQ(only_job().script, "#!/bin/bash\nset -- 'hello' 'world'\necho $0 $1\n");
  cloud->finish(only_job().uid, {.output = "/var/lib/waagent/run-command/download/0/script.sh hello\n"});
  expect_shape(line_of("vm-run-command-action", 23)["body"], poll(action).body);
  EXPECT_EQ(get(action.header("Location")).body, line_of("vm-run-command-action", 24)["body"]);
}

}  // namespace
}  // namespace azkctl::local::azure
