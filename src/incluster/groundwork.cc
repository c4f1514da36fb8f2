#include "incluster/groundwork.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "blueprint/machines/tenant_objects.h"
#include "clients/kube/discovery.h"
#include "clients/kube/manifest.h"

namespace azkctl::incluster {
namespace {

// It is written only if it differs: the webhook that judges it may be what an upgrade is to mend.
Result<std::string> apply_datastore(const kube::Client& client, Json store, const helm::Release& release) {
  const kube::ObjectName name = kube::name_of(store);
  const std::optional<kube::Location> location = TRY(kube::Discovery().locate(client, name));
  if (!location) return "the cluster does not serve the kind DataStore yet";
  const Json live = TRY(client.find(location->path));
  Json spec = core::at(live, "/spec");
  spec.merge_patch(core::at(store, "/spec"));
  if (spec == core::at(live, "/spec")) return "";
  const std::string owner = fmt::format("{}/{}", release.namespace_name, release.name);
  if (!live.is_null() && core::text_at(live, marks::release_pointer) != owner)
    return fail(
        fmt::format("the DataStore {} points to an etcd that does not belong to the release {}", name.name, owner),
        "correct the add-on's namespace, or delete the DataStore if no tenant uses it");
  core::put(store, marks::release_pointer, owner);
  TRY(client.apply(location->path, store, marks::field_manager));
  return "";
}

}  // namespace

Result<> lay_groundwork(const Work& work, const kube::Client& client, const helm::Helm& helm,
                        const helm::Release& groundwork, const std::optional<std::string>& version) {
  kube::Discovery discovery;
  for (const Json& object : TRY(kube::parse_rendered(TRY(helm.render(groundwork, version)), groundwork.chart))) {
    const kube::ObjectName name = kube::name_of(object);
    if (name.kind == "DataStore")
      TRY(work.wait_until(std::chrono::minutes(2), [&] { return apply_datastore(client, object, groundwork); }));
    // Calico's chart is all groundwork.
    if (name.kind != "CustomResourceDefinition" && (name.kind.empty() || groundwork.built_in.empty())) continue;
    const std::optional<kube::Location> location = TRY(discovery.locate(client, name));
    if (!location) return fail(fmt::format("{}: the cluster has no kind {}", groundwork.chart, name.kind));
    TRY(client.apply(location->path, object, marks::field_manager));
  }
  return {};
}

Result<bool> lacks_datastore(const kube::Client& client, const helm::Release& release) {
  const Json& etcd = core::at(*release.values, "/steward-etcd");
  if (!release.built_in.empty() || !helm::groundwork_for(release, "") || core::at(etcd, "/deploy") == false)
    return false;
  const std::string name = core::text_at(etcd, "/datastore/name");
  const std::string root = blueprint::operator_root(config::Operator::Steward);
  return TRY(client.find(fmt::format("{}/datastores/{}", root, http::escape(name.empty() ? "default" : name))))
      .is_null();
}

Result<> let_disk_controller_make_way(const kube::Client& client, const helm::Release& release) {
  if (!release.chart.ends_with("azuredisk-csi-driver")) return {};
  const Json strategy{{"rollingUpdate", {{"maxSurge", 0}, {"maxUnavailable", 1}}}};
  const Result<Json> patched =
      client.merge_patch(fmt::format("/apis/apps/v1/namespaces/{}/deployments/csi-azuredisk-controller",
                                     http::escape(release.namespace_name)),
                         {{"spec", {{"strategy", strategy}}}});
  if (!patched && patched.error().code != "NotFound") return std::unexpected(patched.error());
  return {};
}

}  // namespace azkctl::incluster
