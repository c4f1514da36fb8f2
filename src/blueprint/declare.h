// The functions with which the blueprint declares resources and fields.
#pragma once

#include <string>

#include "blueprint/site.h"
#include "config/cluster.h"
#include "config/source.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// A resource in the cluster's group, with its location and tags. `noun` starts its label.
engine::Resource located(const Site& site, const ResourceId& id, const std::string& noun);

// Static, and of the Standard SKU.
engine::Resource public_address(const Site& site, const std::string& name);

// Someone else's resource that must exist.
engine::Resource borrowed(const Site& site, const ResourceId& id, const std::string& noun);

// Can change in place. `origin` is the path in the user's file.
engine::Field mutable_field(std::string pointer, Json value, std::string origin = {});

// Can change in place, but its default must not move a live cluster.
engine::Field undoable_field(std::string pointer, Json value, bool written, std::string origin);

// Left to Azure and to others while it is empty. Once it has had a value, dropping that removes it.
engine::Field optional_field(std::string pointer, const Json& value);

// Cannot change. If it is not written, `value` is only the default for a new resource.
engine::Field fixed_field(std::string pointer, Json value, bool written, std::string origin);

engine::Field creation_field(std::string pointer, Json value);

// A list that Azure's controllers add to. Our items' names start with "azkctl-", and all others stay as they are.
engine::Field shared_list(std::string pointer, Json items);
Json named_item(const std::string& name, Json properties);

engine::Field compared(engine::Field field, engine::Comparison comparison);

// Makes the plan refuse, with this reason, if the live value differs from the field's.
void refuse_difference(engine::Field& field, std::string reason);

inline constexpr auto downgrade_refusal =
    "Kubernetes cannot be downgraded; write the version that runs, or remove kubernetesVersion";

// `value` is what Azure means when it leaves the field out.
engine::Field absent_as(engine::Field field, Json value);

// AKS echoes the version as it was asked for, and tells the one that runs at `running_pointer`. A downgrade is
// refused. With an upgrade channel the version is a floor.
engine::Field version_field(const config::Cluster& cluster, const core::Version& wanted, std::string pointer,
                            std::string running_pointer, std::string origin);

// Each leaf of the patch becomes a field, in place of those that it covers, with each `$id()` replaced.
// `origin` is the patch's path in the file.
Result<> apply_patch(engine::Resource& resource, const Json& patch, const Site& site, const std::string& origin);

}  // namespace azkctl::blueprint
