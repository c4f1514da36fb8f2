#include "clients/kube/lease.h"

#include <nlohmann/json.hpp>

#include "base/core/marks.h"

namespace azkctl::kube {
namespace {

constexpr auto lease_collection = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases";
const std::string lease_path = std::string(lease_collection) + "/" + marks::lease_name;

// A Lease's times must have six decimals.
std::string micro_time(core::Time time) {
  std::string text = core::timestamp(time);
  return text.insert(text.size() - 1, ".000000");
}

}  // namespace

Result<Lease> read_lease(const Client& client) {
  const Json object = TRY(client.find(lease_path));
  if (object.is_null()) return Lease();
  const auto time_at = [&](const char* pointer) {
    return core::parse_timestamp(core::text_at(object, pointer)).value_or(core::Time());
  };
  return Lease{.holder = core::printable(core::text_at(object, "/spec/holderIdentity")),
               .acquired = time_at("/spec/acquireTime"),
               .renewed = time_at("/spec/renewTime"),
               .duration = std::chrono::seconds(core::integer_at(object, "/spec/leaseDurationSeconds")),
               .revision = core::text_at(object, "/metadata/resourceVersion")};
}

Result<> write_lease(const Client& client, const Lease& lease) {
  Json object{{"apiVersion", "coordination.k8s.io/v1"},
              {"kind", "Lease"},
              {"metadata", {{"name", marks::lease_name}}},
              {"spec",
               {{"holderIdentity", lease.holder},
                {"acquireTime", micro_time(lease.acquired)},
                {"renewTime", micro_time(lease.renewed)},
                {"leaseDurationSeconds", lease.duration / std::chrono::seconds(1)}}}};
  if (!lease.revision.empty()) object["metadata"]["resourceVersion"] = lease.revision;
  Result<Json> stored = lease.revision.empty() ? client.create(lease_collection, object)
                                               : client.send("PUT", lease_path, core::dump(object));
  if (!stored && stored.error().code == "AlreadyExists") stored.error().code = "Conflict";
  return stored.transform([](const Json&) {});
}

}  // namespace azkctl::kube
