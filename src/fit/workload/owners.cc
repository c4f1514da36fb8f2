#include "fit/workload/owners.h"

#include <algorithm>

namespace azkctl::workload {

Owner controller_of(const Object& object) {
  for (const Reader& owner : object.field["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].flag()) return {owner["kind"].text(), owner["name"].text()};
  }
  return {};
}

bool has_listed_owner(const Object& object, const Objects& objects) {
  const auto [kind, name] = controller_of(object);
  if (objects.find(kind, object.namespace_name, name) != nullptr) return true;
  // A ReplicaSet is named for its Deployment and a hash, and a Job for its CronJob and a time.
  const std::string maker = kind == "ReplicaSet" ? "Deployment" : kind == "Job" ? "CronJob" : "";
  return name.contains('-') && objects.find(maker, object.namespace_name, name.substr(0, name.rfind('-'))) != nullptr;
}

bool has_ended(const Object& object) {
  const Reader status = object.field["status"];
  if (object.field["metadata"]["deletionTimestamp"]) return true;
  if (object.kind == "Pod") return status["phase"].written() == "Succeeded" || status["phase"].written() == "Failed";
  return object.kind == "Job" && std::ranges::any_of(status["conditions"].items(), [](const Reader& condition) {
           const std::string_view type = condition["type"].written();
           return (type == "Complete" || type == "Failed") && condition["status"].written() == "True";
         });
}

}  // namespace azkctl::workload
