#include "clients/kube/contents.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "clients/kube/discovery.h"

namespace azkctl::kube {
namespace {

struct Collection {
  std::string api_version;
  std::string kind;
  std::string path;
};

Result<std::vector<Collection>> collections_in(const Client& client, const std::string& namespace_name) {
  std::vector<std::string> roots{"/api/v1"};
  const Json groups = TRY(client.get("/apis"));
  for (const Json& group : core::list_at(groups, "/groups")) {
    // Metrics are computed, not stored, and their server is often away.
    const std::string version = core::text_at(group, "/preferredVersion/groupVersion");
    if (!version.contains("metrics.k8s.io/")) roots.push_back("/apis/" + version);
  }
  std::vector<Collection> collections;
  for (const std::string& root : roots) {
    const Json served = TRY(client.get(root));
    for (const Json& resource : core::list_at(served, "/resources")) {
      const Json& verbs = core::list_at(resource, "/verbs");
      const std::string kind = core::text_at(resource, "/kind");
      if (!core::flag_at(resource, "/namespaced") || !std::ranges::contains(verbs, Json("list")) || kind == "Event" ||
          kind == "Endpoints")
        continue;
      collections.push_back(
          {root.substr(root.find('/', 1) + 1), kind,
           fmt::format("{}/namespaces/{}/{}", root, http::escape(namespace_name), core::text_at(resource, "/name"))});
    }
  }
  return collections;
}

std::vector<Collection> collection_of(const Json& definition) {
  for (const Json& version : core::list_at(definition, "/spec/versions")) {
    if (!core::flag_at(version, "/served")) continue;
    const std::string api_version =
        fmt::format("{}/{}", core::text_at(definition, "/spec/group"), core::text_at(version, "/name"));
    return {{api_version, core::text_at(definition, "/spec/names/kind"),
             fmt::format("/apis/{}/{}", api_version, core::text_at(definition, "/spec/names/plural"))}};
  }
  return {};
}

// A generic ephemeral volume is a pod's scratch space.
bool is_ephemeral(const Json& claim) { return core::text_at(claim, "/metadata/ownerReferences/0/kind") == "Pod"; }

// Whether the object is listed as content: it is storage, or no object of `kinds_within` is its controller.
bool stands_alone(const Json& object, const std::vector<Collection>& kinds_within) {
  const std::string which =
      fmt::format("{} {}", core::text_at(object, "/kind"), core::text_at(object, "/metadata/name"));
  if (which == "ServiceAccount default" || which == "ConfigMap kube-root-ca.crt" || is_terminating(object))
    return false;
  return is_storage(object) ||
         std::ranges::none_of(core::list_at(object, "/metadata/ownerReferences"), [&](const Json& owner) {
           return core::flag_at(owner, "/controller") &&
                  std::ranges::contains(kinds_within, core::text_at(owner, "/kind"), &Collection::kind);
         });
}

// Follows owner references upward, and reads each owner once.
class Ancestry {
 public:
  explicit Ancestry(const Client& client) : client_(client) {}

  Result<> gather(const Json& object, std::set<std::string>& uids) {
    for (const Json& reference : core::list_at(object, "/metadata/ownerReferences")) {
      const std::string uid = core::text_at(reference, "/uid");
      if (!uids.insert(uid).second) continue;
      if (!owners_.contains(uid)) owners_[uid] = TRY(read(reference, core::text_at(object, "/metadata/namespace")));
      TRY(gather(*owners_[uid], uids));
    }
    return {};
  }

  const core::Document& owner(const std::string& uid) const { return owners_.at(uid); }

 private:
  // Null if it is gone.
  Result<Json> read(const Json& reference, const std::string& namespace_name) {
    const std::optional<Location> location =
        TRY(discovery_.locate(client_, {core::text_at(reference, "/apiVersion"), core::text_at(reference, "/kind"),
                                        namespace_name, core::text_at(reference, "/name")}));
    if (!location) return Json();
    return client_.find(location->path);
  }

  const Client& client_;
  Discovery discovery_;
  std::map<std::string, core::Document> owners_;
};

}  // namespace

bool is_terminating(const Json& object) { return !core::at(object, "/metadata/deletionTimestamp").is_null(); }

bool is_storage(const Json& object) {
  const std::string kind = core::text_at(object, "/kind");
  return (kind == "PersistentVolumeClaim" && !is_ephemeral(object)) || kind == "PersistentVolume" ||
         kind == "VolumeSnapshot" || kind == "VolumeSnapshotContent";
}

Result<std::vector<Json>> contents_of(const Client& client, const Json& holder) {
  const std::string kind = core::text_at(holder, "/kind");
  std::vector<Collection> collections;
  if (kind == "Namespace") collections = TRY(collections_in(client, core::text_at(holder, "/metadata/name")));
  if (kind == "CustomResourceDefinition") collections = collection_of(holder);

  std::vector<Json> contents;
  for (const Collection& collection : collections) {
    Json objects = TRY(client.list(collection.path));
    for (Json& object : objects) {
      core::put(object, "/apiVersion", collection.api_version);
      core::put(object, "/kind", collection.kind);
      if (stands_alone(object, collections)) contents.push_back(std::move(object));
    }
  }
  return contents;
}

Result<ClaimsByOwner> claims_by_owner(const Client& client) {
  Json claims = TRY(client.list("/api/v1/persistentvolumeclaims"));
  Ancestry ancestry(client);
  ClaimsByOwner by_owner;
  for (Json& claim : claims) {
    claim["kind"] = "PersistentVolumeClaim";
    if (!is_storage(claim) || is_terminating(claim)) continue;
    std::set<std::string> uids;
    TRY(ancestry.gather(claim, uids));
    for (const std::string& uid : uids) by_owner.emplace(uid, OwnedClaim{ancestry.owner(uid), claim});
  }
  return by_owner;
}

}  // namespace azkctl::kube
