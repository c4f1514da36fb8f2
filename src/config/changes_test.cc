#include "config/changes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "catalog/arm_types.h"
#include "tests/support/files.h"

namespace azkctl::config {
namespace {

using Visit = std::function<void(const std::string& path, const Key& key, Planes planes)>;

// `planes` are those that take the key.
void for_each_key(const Shape& shape, const std::string& path, Planes planes, const Visit& visit) {
  if (shape.element) for_each_key(*shape.element, path + "[]", planes, visit);
  for (const Key& field : shape.fields) {
    Planes own = planes.among(field.about.planes);
    if (path == "spec.controlPlane" && field.shape->kind == Shape::Kind::Object)
      own = {field.key == "aks", field.key == "kubeadm", field.key == "hosted"};
    visit(key_path(path, field.key), field, own);
    for_each_key(*field.shape, key_path(path, field.key), own, visit);
  }
}

constexpr std::array all_planes{Plane::Aks, Plane::Kubeadm, Plane::Hosted};

TEST(Changes, EveryKeyOfTheFileHasAWay) {
  std::set<std::string> without;
  for_each_key(cluster_shape(), "", {}, [&](const std::string& path, const Key& key, Planes planes) {
    const bool holds_keys = !(key.shape->element ? *key.shape->element : *key.shape).fields.empty();
    for (const Plane plane : all_planes) {
      if (!holds_keys && planes.has(plane) && !change_of(path, plane)) without.insert(path);
    }
  });
  EXPECT_EQ(without, (std::set<std::string>{"apiVersion", "kind"}));
}

void find_writable(int type, const std::string& pointer, std::vector<std::string>& leaves) {
  const std::vector<catalog::ArmType::Property> properties = catalog::arm_type(type).properties;
  if (properties.empty()) leaves.push_back(pointer);
  for (const auto& [name, inner] : properties) {
    if (inner) find_writable(*inner, core::child_pointer(pointer, name), leaves);
  }
}

TEST(Changes, EveryWritableFieldOfAksHasAWayAndEveryKeyAField) {
  for (const auto& [body, type] :
       {std::pair{ArmBody::Cluster, types::managed_cluster}, {ArmBody::Pool, types::agent_pool}}) {
    std::vector<std::string> leaves;
    find_writable(catalog::resource_type(type)->body, "", leaves);
    EXPECT_GT(leaves.size(), 100);
    for (const std::string& leaf : leaves) EXPECT_TRUE(change_at(body, leaf)) << leaf;
    for (const ArmKey& key : arm_keys(body))
      EXPECT_TRUE(std::ranges::contains(leaves, key.pointer) || key.pointer.contains("/addonProfiles/")) << key.pointer;
    for (const OtherField& field : other_fields(body))
      EXPECT_TRUE(std::ranges::any_of(leaves, [&](const std::string& leaf) { return leaf.contains(field.path); }))
          << field.path;
  }
}

TEST(Changes, AKeyWithoutItsOwnHasThatOfTheMappingAroundIt) {
  EXPECT_EQ(change_of("spec.nodePools[12].vmSize", Plane::Aks)->way, Way::Replace);
  EXPECT_EQ(change_of("spec.nodePools[0].vmSize", Plane::Kubeadm)->way, Way::Roll);
  EXPECT_EQ(change_of("spec.bastion.allowedRanges[1]", Plane::Kubeadm)->way, Way::InPlace);
  EXPECT_EQ(change_of("spec.bastion.osDisk.type", Plane::Kubeadm)->way, Way::Refuse);
  EXPECT_FALSE(change_of("spec.theme", Plane::Aks));
}

TEST(Changes, APointerAroundSeveralFieldsHasTheHardestOfTheirWays) {
  EXPECT_EQ(change_at(ArmBody::Pool, "/properties/kubeletConfig")->way, Way::Replace);
  EXPECT_EQ(change_at(ArmBody::Pool, "/properties/networkProfile")->way, Way::Replace);
  EXPECT_EQ(change_at(ArmBody::Pool, "/properties/networkProfile/allowedHostPorts")->way, Way::InPlace);
  EXPECT_FALSE(change_at(ArmBody::Pool, "/properties/ofALaterVersion"));
}

std::string cells_of(const Change& change) {
  constexpr auto ways = words("In place", "Reimages all nodes", "Rolls the nodes", "Replaces the pool", "Refused");
  EXPECT_TRUE(change.way != Way::Refuse || !change.remark.empty()) << "a refusal has no remedy";
  const std::string_view remark = change.remark.empty() && !change.turn_off_remedy.empty()
                                      ? "the feature cannot be turned off again"
                                      : change.remark;
  return fmt::format("{} | {} |\n", ways.at(std::to_underlying(change.way)), remark);
}

TEST(Changes, TheManualHasTheCurrentTable) {
  std::string page =
      "<!-- Generated: AZKCTL_UPDATE_GOLDEN=1 ./dev test rewrites this page. -->\n# What each change does\n\n"
      "A row also covers the keys under it that have no row of their own. [Change a cluster](../tasks/changes.md) "
      "explains "
      "the "
      "ways.\n\n| Key | Control planes | Way | Remark, or the remedy |\n|---|---|---|---|\n";
  for_each_key(cluster_shape(), "", {}, [&](const std::string& path, const Key& key, Planes planes) {
    for (const Change& change : key.about.change) {
      std::vector<Plane> names;
      std::ranges::copy_if(all_planes, std::back_inserter(names),
                           [&](Plane each) { return planes.among(change.planes).has(each); });
      page += fmt::format("| `{}` | {} | {}", path.substr(path.starts_with("spec.") ? 5 : 0),
                          names.size() == all_planes.size() ? "all" : fmt::to_string(fmt::join(names, ", ")),
                          cells_of(change));
    }
  });
  page +=
      "\n## Fields in `arm:` on AKS\n\nA field that has a key changes as that key does. The fields in this table have "
      "no key. They are under `properties`, unless they start with a slash.\n\n"
      "| Of | Field | Way | Remark, or the remedy |\n|---|---|---|---|\n";
  for (const auto& [body, noun] : {std::pair{ArmBody::Cluster, "cluster"}, {ArmBody::Pool, "pool"}}) {
    for (const OtherField& field : other_fields(body))
      page += fmt::format("| {} | `{}` | {}", noun, field.path, cells_of(field.change));
  }
  support::expect_golden("docs/reference/change-table.md", page);
}

}  // namespace
}  // namespace azkctl::config
