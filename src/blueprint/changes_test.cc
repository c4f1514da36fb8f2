#include "blueprint/changes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/schema.h"
#include "tests/support/files.h"

namespace azkctl::blueprint {
namespace {

// The keys without a way, among those that this control plane takes.
void find_keys_without_a_row(const config::Shape& shape, const std::string& path, config::Plane plane,
                             std::vector<std::string>& found) {
  if (shape.element && !shape.element->fields.empty()) {
    find_keys_without_a_row(*shape.element, path + "[]", plane, found);
  } else if (shape.fields.empty() && !change_of(path, plane)) {
    found.push_back(path);
  }
  for (const config::Key& field : shape.fields) {
    const bool is_another_planes = path == "spec.controlPlane" && field.shape->kind == config::Shape::Kind::Object &&
                                   !core::equals_ignoring_case(field.key, format_as(plane));
    if (field.about.planes.has(plane) && !is_another_planes)
      find_keys_without_a_row(*field.shape, path.empty() ? field.key : path + "." + field.key, plane, found);
  }
}

TEST(Changes, EveryKeyOfTheFileHasAWay) {
  for (const config::Plane plane : {config::Plane::Aks, config::Plane::Kubeadm, config::Plane::Hosted}) {
    std::vector<std::string> found;
    find_keys_without_a_row(config::cluster_shape(), "", plane, found);
    EXPECT_EQ(found, (std::vector<std::string>{"apiVersion", "kind"})) << format_as(plane);
  }
}

TEST(Changes, TheLongestRowThatStartsAPathIsItsOwn) {
  EXPECT_EQ(change_of("spec.nodePools[12].vmSize", config::Plane::Aks)->kind, ChangeKind::Replace);
  EXPECT_EQ(change_of("spec.nodePools[0].vmSize", config::Plane::Kubeadm)->kind, ChangeKind::Roll);
  EXPECT_EQ(change_of("spec.bastion.allowedRanges[1]", config::Plane::Kubeadm)->kind, ChangeKind::InPlace);
  EXPECT_EQ(change_of("spec.bastion.osDisk.type", config::Plane::Kubeadm)->kind, ChangeKind::Refuse);
  EXPECT_FALSE(change_of("spec.nodePools[0].osTheme", config::Plane::Aks));
}

TEST(Changes, TheManualHasTheCurrentTable) {
  constexpr auto ways = config::words("In place", "Rolls the nodes", "Replaces the pool", "Refused");
  std::string page =
      "<!-- Generated: AZKCTL_UPDATE_GOLDEN=1 ./dev test rewrites this page. -->\n# What each change does\n\n"
      "A row covers the keys beneath it that have none of their own. [Changing a cluster](changes.md) explains the "
      "ways.\n\n| Key | Control planes | Way | Remark, or the way out |\n|---|---|---|---|\n";
  for (const Change& row : change_table()) {
    EXPECT_TRUE(row.kind != ChangeKind::Refuse || !row.remark.empty()) << row.key << " has no way out";
    page +=
        fmt::format("| `{}` | {} | {} | {} |\n", row.key.substr(row.key.starts_with("spec.") ? 5 : 0),
                    fmt::join(core::split(row.planes, ' '), ", "), ways.at(std::to_underlying(row.kind)), row.remark);
  }
  support::expect_golden("docs/change-table.md", page);
}

}  // namespace
}  // namespace azkctl::blueprint
