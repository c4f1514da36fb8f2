// What claims, volumes and storage classes mean for the pods that use them.
#pragma once

#include <expected>
#include <set>

#include "fit/workload/objects.h"
#include "fit/workload/platform.h"

namespace azkctl::workload {

class Storage {
 public:
  Storage(const Objects& objects, const Platform& platform);

  // These add a volume to the pod, or set its `hold` if the claim can never be bound.
  void read_volume(const Reader& volume, Pod& pod);
  void read_template(const Reader& claim, Pod& pod);

 private:
  // The volume, or why the claim will never have one.
  using Binding = std::expected<Volume, std::string>;

  void read_class(const Object& object);
  std::string class_of(const Reader& claim) const;
  Binding provision(const Reader& claim) const;
  Binding bind(const Object& claim);
  const Binding& find_claim(const std::string& namespace_name, const std::string& name);
  const Object* free_volume(const Object& claim) const;

  const Objects& objects_;
  std::map<std::string, StorageClass> classes_;
  std::string default_class_;
  std::map<std::string, Binding> claims_;
  std::set<std::string> bound_volumes_;
};

// The zones of the volumes that a StatefulSet's claims are bound to, by pod, as far as the objects tell.
std::vector<std::string> disk_zones_of(const Object& set, const Objects& objects);

}  // namespace azkctl::workload
