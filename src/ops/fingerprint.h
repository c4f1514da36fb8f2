// What is kept of a plan in order to tell, later and elsewhere, whether the same would still be done.
//
// It holds no value of the file or the cloud, since no rule can tell each secret among them. It holds hashes, which
// are all keyed by a salted, slow hash of the inputs, so that they are no quick way to guess one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "job/job.h"

namespace azkctl::ops {

struct HashedChange {
  std::string action;
  ResourceId id;
  std::string label;
  std::vector<std::string> paths;  // Of its fields,
  std::string hash;                // and of their values before and after.
};

struct Fingerprint {
  std::string salt;
  std::string inputs;
  std::vector<HashedChange> changes;
  std::map<ResourceId, std::string> resources;  // Of the live ones, without what Azure changes by itself.
};

// `inputs` is everything on this machine that the job was made from.
Result<Fingerprint> fingerprint_of(const Job& job, std::string_view inputs, std::string salt);

// How the cloud has changed between two fingerprints with the same salt and inputs, in a line each. A step that was
// `unknown` then may be anything now.
std::vector<std::string> differences_between(const Fingerprint& then, const Fingerprint& now);

}  // namespace azkctl::ops
