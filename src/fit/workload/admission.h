// A pod template to the pod that the API server would store.
#pragma once

#include "fit/workload/requests.h"
#include "fit/workload/storage.h"

namespace azkctl::workload {

class Admission {
 public:
  Admission(const Objects& objects, const Platform& platform);

  // `labels` has those that the pod's controller adds. `claims` are a StatefulSet's templates.
  Pod admit(const Reader& spec, const std::string& namespace_name, Labels labels, std::span<const Reader> claims);

 private:
  void read_namespace(const Object& object);
  void read_priority(const Reader& spec, Pod& pod) const;
  Amounts read_runtime(const Reader& spec, Pod& pod) const;

  const Objects& objects_;
  const Platform& platform_;
  Storage storage_;
  std::map<std::string, std::vector<Limits>> limits_;  // By namespace.
  std::map<std::string, Labels> namespace_labels_;
  std::optional<int> default_priority_;
};

}  // namespace azkctl::workload
