// Each key is changed on a running cluster, and the plan must change it in the `Way` that the key declares.

#include <fmt/format.h>

#include "base/core/file.h"
#include "base/pki/certificate.h"
#include "base/pki/digest.h"
#include "config/changes.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

using config::Way;

struct KeyEdit {
  config::Plane plane = config::Plane::Aks;
  std::string place;
  std::string declared_at;  // The key whose declared way is expected.
  const config::ArmKey* key = nullptr;
  core::Document with;  // The values of other keys, by their places, the outer ones first.
  core::Document from;
  core::Document to;

  bool is_of_pool() const { return place.starts_with("/pool/"); }

  std::string path() const {
    std::string text = "spec";
    for (const std::string_view step : core::split(std::string_view(declared_at).substr(1), '/'))
      text += step == "pool" ? ".nodePools[]" : core::parse_integer(step) ? "[]" : "." + std::string(step);
    return text;
  }
};

void PrintTo(const KeyEdit& edit, std::ostream* out) { *out << format_as(edit.plane) << edit.place; }

// A value that is not the default, or null if none follows from the key's type.
Json another_value(const config::Key& key) {
  using enum config::Shape::Kind;
  const config::Shape& shape = *key.shape;
  const std::string_view usual = key.about.usual.empty() ? key.about.fallback : key.about.usual;
  if (shape.kind == Boolean) return usual != "true";
  if (shape.kind == Integer) return *shape.least + (usual == std::to_string(*shape.least + 1) ? 2 : 1);
  if (shape.kind == Choice) return shape.choices.back() == usual ? shape.choices.front() : shape.choices.back();
  return shape.kind == Object ? Json::object() : Json();
}

KeyEdit edit_of(config::Plane plane, const std::string& place, const Json& rows, const config::ArmKey* key) {
  const Json row = rows.value(place, Json::object());
  Json with = Json::object();
  for (const auto& [outer, around] : rows.items()) {
    if (place.starts_with(outer + "/") && around.contains("to") && !around.contains("from")) with[outer] = around["to"];
    if (place.starts_with(outer + "/") && around.contains("from")) with[outer] = around["from"];
    if (place == outer || place.starts_with(outer + "/")) with.update(around.value("with", Json::object()));
  }
  if (key != nullptr && !key->section.empty())
    with.emplace(place.substr(0, place.size() - key->place.size()) + key->section, Json::object());
  return {plane,
          place,
          row.value("like", place),
          key,
          with,
          row.value("from", Json()),
          row.value("to", key != nullptr ? another_value(*key->key) : Json())};
}

std::vector<KeyEdit> key_edits() {
  const Json table = json_of(core::read_file(AZKCTL_SOURCE_DIR "/tests/simulation/key_edits.yaml").value());
  std::vector<KeyEdit> edits;
  for (const config::Plane plane : {config::Plane::Aks, config::Plane::Kubeadm, config::Plane::Hosted}) {
    const Json& rows = table.at(format_as(plane));
    std::map<std::string, const config::ArmKey*> keys;
    for (const auto& row : rows.items()) {
      if (row.value().value("to", Json()) != Json::object()) keys[row.key()] = nullptr;
    }
    for (const config::ArmBody body : {config::ArmBody::Cluster, config::ArmBody::Pool}) {
      for (const config::ArmKey& key :
           plane == config::Plane::Aks ? config::arm_keys(body) : std::span<const config::ArmKey>())
        keys[(body == config::ArmBody::Pool ? "/pool" : "") + key.place] = &key;
    }
    for (const auto& [place, key] : keys) {
      if (!rows.value(place, Json::object()).contains("skip")) edits.push_back(edit_of(plane, place, rows, key));
    }
  }
  return edits;
}

class Keys : public testing::TestWithParam<KeyEdit>, public World {
 protected:
  Keys() : World(GetParam().plane == config::Plane::Aks ? Reach::Azure : Reach::Kubernetes) {
    options.draining.manner = Drain::Skip;
  }

  // Makes what a value such as $workspace stands for.
  Json filled(Json value) {
    for (Json& item : value.is_structured() ? value : empty_) item = filled(item);
    const std::string name = core::text_at(value, "");
    if (!name.starts_with('$')) return value;
    if (!made_.contains(name)) made_[name] = make(name);
    return made_.at(name);
  }

  std::string file_with(const Json& value, const Json& patch = {}) {
    const KeyEdit& edit = GetParam();
    const std::string work = "vmSize: Standard_D4ds_v5, count: 2";
    const bool is_tenant = edit.plane == config::Plane::Hosted;
    Json file = json_of(is_tenant                          ? tenant_file(work).substr(hub_file().size())
                        : edit.plane == config::Plane::Aks ? shop_with_work("")
                                                           : kubeadm_file(work));
    const auto set = [&](const std::string& place, const Json& to) {
      const std::string pool = fmt::format("/nodePools/{}", file["spec"]["nodePools"].size() - 1);
      if (!to.is_null())
        core::put(file["spec"], place.starts_with("/pool/") ? pool + place.substr(5) : place, filled(to));
    };
    for (const auto& [place, each] : edit.with->items()) set(place, each);
    set(edit.place, value);
    set(edit.is_of_pool() ? "/pool/arm" : "/controlPlane/aks/arm", patch);
    return (is_tenant ? hub_file() + "---\n" : "") + core::dump(file);
  }

  Json live_value() { return get(GetParam().is_of_pool() ? shop_pool("work") : shop_cluster, GetParam().key->pointer); }

 private:
  std::string make(const std::string& name) {
    const auto made = [&](const std::string& path, const std::string& more = {}) {
      const std::string id = "/resourceGroups/others/providers/Microsoft." + path;
      put("/resourceGroups/others", "{location: eastus2}");
      put(id, "{location: eastus2, " + more + "}");
      return core::text_at(get(id), "/id");
    };
    const std::string word = core::lower(name.substr(1));
    if (word == "certificate") return pki::base64(pki::make_authority("proxy").certificate);
    if (word.ends_with("file")) {
      write(word, "ssh-ed25519 AAAA " + word);
      return "~/" + word;
    }
    if (word == "vault")
      return made("KeyVault/vaults/safe", "properties: {enablePurgeProtection: true, enableRbacAuthorization: true}");
    if (word.ends_with("key")) {
      filled("$vault");
      return core::text_at(get(made("KeyVault/vaults/safe/keys/" + word, "properties: {kty: RSA}")),
                           "/properties/keyUriWithVersion");
    }
    if (word == "encryptionset")
      return made("Compute/diskEncryptionSets/disks",
                  fmt::format("identity: {{type: SystemAssigned}}, properties: {{activeKey: {{keyUrl: {}}}}}",
                              filled("$key").dump()));
    if (word.ends_with("hub"))
      return made("Network/virtualNetworks/" + word,
                  fmt::format("properties: {{addressSpace: {{addressPrefixes: [10.{}.0.0/16]}}}}", word.size()));
    if (word == "registry") return made("ContainerRegistry/registries/images", "sku: {name: Basic}");
    if (word.ends_with("workspace")) return made("OperationalInsights/workspaces/" + word);
    const std::map<std::string, std::string> kinds{{"metrics", "Monitor/accounts"},
                                                   {"routes", "Network/routeTables"},
                                                   {"firewall", "Network/networkSecurityGroups"},
                                                   {"address", "Network/publicIPAddresses"},
                                                   {"prefix", "Network/publicIPPrefixes"},
                                                   {"zone", "Network/dnsZones"}};
    return made(kinds.at(word) + "/" + word + (word == "zone" ? ".example" : ""));
  }

  Json empty_;
  std::map<std::string, std::string> made_;
};

// The most disruptive way among the plan's changes; none if nothing changes.
std::optional<Way> way_of(const Attempt& attempt) {
  std::optional<Way> hardest;
  for (const engine::Step& step : attempt.plan.steps) {
    using enum engine::Action;
    const Way way = step.action == Refuse                  ? Way::Refuse
                    : step.action == Replace               ? Way::Replace
                    : step.action == Roll                  ? Way::Roll
                    : step.reason.contains("AKS reimages") ? Way::Reimage
                                                           : Way::InPlace;
    if (step.is_change()) hardest = std::max(hardest.value_or(way), way);
  }
  return hardest;
}

TEST_P(Keys, ChangeInTheirDeclaredWay) {
  const KeyEdit& edit = GetParam();
  ASSERT_FALSE(edit.to->is_null()) << "key_edits.yaml needs a value";
  const Way way = config::change_of(edit.path(), edit.plane)->way;
  const std::string before = file_with(*edit.from);
  const std::string after = file_with(*edit.to);
  ASSERT_EQ(apply(before).error(), "");
  const Json old_value = edit.key != nullptr ? live_value() : Json();

  const Attempt planned = plan(after);
  ASSERT_EQ(way_of(planned), way) << planned.error();
  if (way == Way::Refuse || edit.plane != config::Plane::Aks) return;
  ASSERT_EQ(apply(after).error(), "");
  EXPECT_EQ(plan(after).changes(), Lines());
  if (edit.key == nullptr) return;
  EXPECT_NE(live_value(), old_value);

  const bool is_undone = edit.key->omitted != config::Omitted::Kept && !edit.key->key->about.arm.by_hand;
  // No cluster becomes Automatic again.
  if (!is_undone || !edit.key->change.turn_off_remedy.empty() || edit.key->pointer == "/sku/name") return;
  const Json new_value = live_value();
  ASSERT_EQ(apply(before).error(), "");
  EXPECT_NE(live_value(), new_value);
  EXPECT_EQ(plan(before).changes(), Lines());
}

INSTANTIATE_TEST_SUITE_P(Each, Keys, testing::ValuesIn(key_edits()));

class PatchedKeys : public Keys {};

TEST_P(PatchedKeys, ChangeAsTheirKeysDo) {
  const KeyEdit& edit = GetParam();
  Json patch;
  core::put(patch, edit.key->pointer, edit.key->to_arm(filled(*edit.to)));
  const std::string after = file_with(*edit.from, patch);
  ASSERT_EQ(apply(file_with(*edit.from)).error(), "");
  const Attempt planned = plan(after);
  ASSERT_EQ(way_of(planned), edit.key->change.way) << planned.error();
}

std::vector<KeyEdit> plain_edits() {
  std::vector<KeyEdit> edits = key_edits();
  std::erase_if(edits, [](const KeyEdit& each) {
    return each.key == nullptr || each.key->is_switch() || each.key->key->about.arm.by_hand;
  });
  return edits;
}

INSTANTIATE_TEST_SUITE_P(Each, PatchedKeys, testing::ValuesIn(plain_edits()));

void find_unedited(const config::Shape& shape, const std::string& path, const std::vector<KeyEdit>& edits,
                   Lines& found) {
  if (shape.element) find_unedited(*shape.element, path + "[]", edits, found);
  for (const config::Key& field : shape.fields) {
    const std::string inner = config::key_path(path, field.key);
    const auto is_within = [&](const KeyEdit& each) { return each.path().starts_with(inner); };
    if (!field.about.change.empty() && std::ranges::none_of(edits, is_within)) found.push_back(inner);
    find_unedited(*field.shape, inner, edits, found);
  }
}

// The keys listed here name another cluster, or change nothing in Azure. Their own tests are in ownership_test.cc,
// identity_test.cc and those of manifests and add-ons.
TEST(KeyEdits, CoverEveryDeclaredWayThatIsAboutOneCluster) {
  Lines found;
  find_unedited(config::cluster_shape(), "", key_edits(), found);
  EXPECT_EQ(found,
            Lines({"metadata.name", "metadata.labels", "spec.resourceGroup", "spec.subscription",
                   "spec.controlPlane.hosted.managementCluster", "spec.controlPlane.hosted.managementResourceGroup",
                   "spec.ssh.privateKeyFile", "spec.manageRoles", "spec.manifests", "spec.addons", "spec.mirrors",
                   "spec.wave", "spec.waive"}));
}

}  // namespace
}  // namespace azkctl::simulation
