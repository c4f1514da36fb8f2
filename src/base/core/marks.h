// The names under which azkctl stores anything in Azure, Kubernetes and Terraform. Every later release must read them,
// so none ever changes. docs/internals/state.md has their formats.
#pragma once

#include <string_view>

namespace azkctl::marks {

// Tags on whatever is ours. The record goes on in azkctl-record-2 and so forth.
inline constexpr std::string_view owner_tag = "azkctl-owner";
inline constexpr std::string_view record_tag = "azkctl-record";

// What the name of each tag of ours starts with.
inline constexpr std::string_view tag_prefix = "azkctl-";

// Where a VM and a scale set have a copy of those tags, as a JSON object in base64.
inline constexpr auto vm_copy = "/properties/userData";
inline constexpr auto scale_set_copy = "/properties/virtualMachineProfile/userData";

// Where a role assignment, which takes no tag, has its owner.
inline constexpr std::string_view description_prefix = "azkctl-owner=";

// The suffix of the name of the managed identity whose record holds the claims.
inline constexpr auto holder_suffix = "-azkctl-claims";

// Tags on a cluster.
inline constexpr std::string_view protection_tag = "azkctl-protected";
inline constexpr auto adopted_tag = "azkctl-adopted";

// A tag on a temporary pool, with the name of the pool that it replaces.
inline constexpr auto replaces_tag = "azkctl-replaces";

// A tag on a pool that `roll` is replacing, since nothing else tells it from the new pool.
inline constexpr auto retiring_tag = "azkctl-retiring";

// A tag on a set and on each of its machines, also after the pool has left the file.
inline constexpr auto pool_tag = "azkctl-pool";

// A tag on a set whose machines are being renewed.
inline constexpr auto renewal_tag = "azkctl-renew";

// A tag on what the cloud controller and the disk driver make.
inline constexpr auto made_for_tag = "azkctl-made-for";

// The tags from here on are JSON pointers. These say what a set's machines are made with. The version is as it was
// asked for, so maybe without a patch.
inline constexpr auto version_tag = "/tags/azkctl-kubernetes";
inline constexpr auto subnet_tag = "/tags/azkctl-subnet";
inline constexpr auto max_pods_tag = "/tags/azkctl-max-pods";
inline constexpr auto cloud_init_tag = "/tags/azkctl-cloud-init";
inline constexpr auto pool_settings_tag = "/tags/azkctl-pool-settings";

// On the bastion: a hash of the SSH key that has taken the place of the one that it was made with.
inline constexpr auto ssh_key_tag = "/tags/azkctl-ssh-key";

// On the control plane's set, or a tenant's identity: what the cluster was made with.
inline constexpr auto pod_range_tag = "/tags/azkctl-pod-range";
inline constexpr auto service_range_tag = "/tags/azkctl-service-range";
inline constexpr auto dns_tag = "/tags/azkctl-dns-address";
inline constexpr auto plugin_tag = "/tags/azkctl-plugin";
inline constexpr auto outbound_tag = "/tags/azkctl-outbound";
inline constexpr auto private_tag = "/tags/azkctl-private";

// On the same resource, once `kubeadm init` has ended: the hash of the authority's key, the exact version, that of an
// upgrade once one machine has it, and a time before which no certificate ends.
inline constexpr auto authority_tag = "/tags/azkctl-authority";
inline constexpr auto running_tag = "/tags/azkctl-running";
inline constexpr auto upgrading_tag = "/tags/azkctl-upgrading";
inline constexpr auto certificates_tag = "/tags/azkctl-certificates-end";

// On the same resource, during a restore: the backup's name, and once its data is in place, "@restored@" or
// "@moved@" and the time.
inline constexpr auto restoring_tag = "/tags/azkctl-restoring";

// For backups: the prefix of the storage account's name, the container's name, and the prefix of the keys in the
// container's metadata that list the backups.
inline constexpr std::string_view backup_account_prefix = "azkctl";
inline constexpr auto backup_container = "backups";
inline constexpr auto backup_list_prefix = "azkctl_v1_";

// The federated credential by which a tenant's backups sign in, and a label on their Jobs with what each does.
inline constexpr auto backup_credential = "azkctl-backup";
inline constexpr auto job_label = "azkctl/job";

// On a tenant's identity. The first has its management cluster's identity, as in an owner tag.
inline constexpr auto management_tag = "/tags/azkctl-management";
inline constexpr auto operator_tag = "/tags/azkctl-operator";
inline constexpr auto namespace_tag = "/tags/azkctl-namespace";
inline constexpr auto datastore_tag = "/tags/azkctl-datastore";
inline constexpr auto port_tag = "/tags/azkctl-port";
inline constexpr auto vnet_tag = "/tags/azkctl-vnet";

// Names in Azure: of a rule or a probe for the API, of the outbound rule, and of a scale set's extension.
inline constexpr auto api_item = "azkctl-api";
inline constexpr auto outbound_item = "azkctl-outbound";
inline constexpr auto join_extension = "azkctl-join";

// A label on objects and releases, and its value on what tenants share: the operator, cert-manager and namespaces. That
// is no cluster's own, so that no cluster prunes them.
inline constexpr auto owner_label = "azkctl/owner";
inline constexpr auto shared_by_tenants = "v1-tenants";

// Labels on a release.
inline constexpr auto chart_label = "azkctl/chart";
inline constexpr auto minor_label = "azkctl/kubernetes";

// On a node outside AKS: its pool, and which firewall rules keep its pods from Azure's endpoints. On any: our cordon.
inline constexpr auto pool_label = "azkctl/pool";
inline constexpr auto guard_label = "azkctl/guard";
inline constexpr auto cordon_mark = "azkctl/cordoned";

// Labels on a node outside AKS: hashes of its machine's setup, and of a control plane's settings.
inline constexpr auto setup_label = "azkctl/setup";
inline constexpr auto settings_label = "azkctl/settings";

// Annotations on a TenantControlPlane. The operator copies the hash of the spec to the Deployment, which shows that it
// has acted on that spec.
inline constexpr auto public_name_pointer = "/metadata/annotations/azkctl~1public-name";
inline constexpr auto public_address_pointer = "/metadata/annotations/azkctl~1public-address";
// The source ranges that are not `authorizedRanges`, with commas between them.
inline constexpr auto own_ranges_pointer = "/metadata/annotations/azkctl~1own-ranges";
// On the Secret with a tenant's key, until the Secrets that are older than it have been written again.
inline constexpr auto plain_secrets_pointer = "/metadata/annotations/azkctl~1plain-secrets";
// On a PersistentVolume that is retained only to outlive its PersistentVolumeClaim. It still goes with its cluster.
inline constexpr auto datastore_volume_pointer = "/metadata/annotations/azkctl~1datastore";
inline constexpr auto spec_annotation = "azkctl/spec";

// On a DataStore that we make for a release: its NAMESPACE/NAME.
inline constexpr auto release_pointer = "/metadata/annotations/azkctl~1release";

// The owner of the fields that we apply.
inline constexpr auto field_manager = "azkctl";

// In kube-system: the ConfigMaps of the manifests and of the nodes' labels, and the Lease.
inline constexpr auto inventory_name = "azkctl-manifests";
inline constexpr auto nodes_record_name = "azkctl-nodes";
inline constexpr auto lease_name = "azkctl";

// In kube-system: the Secret whose random value salts each hash of a secret in a label or a tag.
inline constexpr auto salt_name = "azkctl-salt";

// The output by which a Terraform state says whose it is, wherever it is stored.
inline constexpr auto state_mark = "azkctl_cluster";

}  // namespace azkctl::marks
