// What kubernetes-sigs/azuredisk-csi-driver and its provisioner make of a claim, with their names and tags.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "clients/kube/client.h"

namespace azkctl::local::kubernetes {

// "a=1, b=2". What is no such pair is dropped.
std::map<std::string, std::string> parse_tags(std::string_view text);

// The driver reads a class's parameters without case.
std::string parameter_in(const Json& parameters, std::string_view name, std::string fallback = {});

// The disk that one claim asks for.
struct DiskRequest {
  core::Document claim;
  core::Document storage_class;
  std::string name;  // Of the disk and of the volume.
  std::string node;  // The scheduler's choice. Empty if the claim does not wait for its pod.
  std::int64_t gib = 0;
  std::string zone;  // As eastus2-1. Empty for a disk that any node can reach.

  std::string parameter(std::string_view wanted, std::string fallback = {}) const;
  std::string sku() const;
  void place_in(const std::string& nodes_zone);

  // The disk's body for Resource Manager, without its location.
  Json disk() const;
};

bool waits_for_disk(const Json& claim);
Result<DiskRequest> disk_request_of(const kube::Client& api, const Json& claim);
Result<> create_volume(const kube::Client& api, const DiskRequest& request, const std::string& disk_id);

// Deletes a released volume with its disk, unless its policy is Retain.
Result<> reclaim(const kube::Client& api, const Json& volume,
                 const std::function<Result<>(const std::string&)>& remove_disk);

}  // namespace azkctl::local::kubernetes
