"""Edits to an AKS cluster in Terraform. Each has a cluster of its own, so that one run of Terraform makes them all."""

SMALL, LARGE = "Standard_D4ds_v5", "Standard_D8ds_v5"
CLUSTER, POOL, SUBNET = "azurerm_kubernetes_cluster", "azurerm_kubernetes_cluster_node_pool", "azurerm_subnet"
FLAT = {"cluster.network_profile.network_plugin_mode": None, "subnet.address_prefixes": ["10.8.0.0/24"]}
AUTOSCALED = {"auto_scaling_enabled": True, "min_count": 1, "max_count": 5}
MOVE = {"spare.name": "spare", "spare.address_prefixes": ["10.8.16.0/20"], "apps.vnet_subnet_id": "spare"}
FIRST = {"apps.lifecycle": {"create_before_destroy": True}}


def within(part, arguments):
    return {f"{part}.{name}": value for name, value in arguments.items()}


def system(**arguments):
    return within("cluster.default_node_pool", arguments)


def apps(**arguments):
    return within("apps", arguments)


def batch(**arguments):
    return within("batch", {"name": "batch", "vm_size": SMALL, "node_count": 2} | arguments)


def network(**arguments):
    return within("cluster.network_profile", arguments)


def version(number):
    return {"cluster.kubernetes_version": number}


# By name: how the cluster differs from the usual one at first, and the edit. None takes an argument or a part away.
EDITS = {
    "nothing": ({}, {}),
    "tags": ({}, {"cluster.tags": {"team": "web"}, "cluster.sku_tier": "Standard"}),
    "labels": ({}, apps(node_labels={"tier": "web"}, node_taints=["a=b:NoSchedule"])),
    "more": ({}, apps(node_count=5)),
    "fewer": ({}, apps(node_count=1)),
    "autoscale": ({}, apps(**AUTOSCALED | {"min_count": 4, "node_count": None})),
    "new_pool": ({}, batch()),
    "no_pool": ({}, {"apps": None}),
    "size": ({}, apps(vm_size=LARGE)),
    "zones": ({}, apps(zones=["1", "2"])),
    "kubelet": ({}, apps(kubelet_config={"pod_max_pid": 4096})),
    "system_size": ({}, system(vm_size=LARGE)),
    "system_taint": ({}, system(only_critical_addons_enabled=True)),
    "both_disks": ({}, system(os_disk_size_gb=64) | apps(os_disk_size_gb=64)),
    "os_sku": ({}, apps(os_sku="AzureLinux")),
    "spot": ({}, apps(priority="Spot", eviction_policy="Delete", upgrade_settings=None)),
    "rename": ({}, apps(name="web")),
    "rename_first": (FIRST, apps(name="web")),
    "dns_prefix": ({}, {"cluster.dns_prefix": "other"}),
    "no_oidc": ({"cluster.oidc_issuer_enabled": True}, {"cluster.oidc_issuer_enabled": False}),
    "no_cluster": ({}, {"cluster": None, "apps": None}),
    "plane": ({}, version("1.35")),
    "upgrade": ({}, version("1.35") | system(orchestrator_version="1.35") | apps(orchestrator_version="1.35")),
    "policy": ({}, network(network_policy="calico")),
    "move": ({}, MOVE),
    "roomy": (FLAT | apps(node_count=2), apps(vm_size=LARGE)),
    # Those that end in an error.
    "no_name": (apps(temporary_name_for_rotation=None), apps(max_pods=50)),
    "no_system_name": (system(temporary_name_for_rotation=None), system(vm_size=LARGE)),
    "same_name": (FIRST, apps(priority="Spot", eviction_policy="Delete", upgrade_settings=None)),
    "skip": ({}, version("1.36")),
    "down": ({}, version("1.33")),
    "pool_down": ({}, apps(orchestrator_version="1.33")),
    "pool_ahead": ({}, apps(orchestrator_version="1.35")),
    "channel": ({"cluster.automatic_upgrade_channel": "stable"}, version("1.35")),
    "count": (system(**AUTOSCALED), system(node_count=3)),
    "limits": ({}, apps(min_count=1, max_count=3)),
    "disk": ({}, apps(os_disk_type="Ephemeral", os_disk_size_gb=512)),
    "successor": ({}, apps(name="web", os_disk_type="Ephemeral", os_disk_size_gb=512)),
    "system_mode": (apps(node_taints=["a=b:NoSchedule"]), apps(mode="System")),
    "too_many": (FLAT, apps(node_count=7)),
    "eviction": ({}, batch(eviction_policy="Delete")),
    "services": ({}, network(service_cidr="10.1.0.0/16")),
    "no_room": (FLAT | apps(node_count=4), apps(vm_size=LARGE)),
    "no_surge": (
        FLAT | apps(node_count=4, upgrade_settings={"max_surge": "100%"}),
        version("1.35") | apps(orchestrator_version="1.35"),
    ),
    "overlay": (FLAT | network(network_policy="calico"), network(network_plugin_mode="overlay")),
    "subnet": ({}, {"subnet.name": "other"}),
    "move_no_name": (apps(temporary_name_for_rotation=None), MOVE),
    # In these the provider deletes a pool that is to stay.
    "own_name": ({}, apps(vm_size=LARGE, temporary_name_for_rotation="apps")),
    "others_name": (batch(), apps(vm_size=LARGE, temporary_name_for_rotation="batch")),
}


TYPES = {
    "vnet": "azurerm_virtual_network",
    "subnet": SUBNET,
    "spare": SUBNET,
    "cluster": CLUSTER,
    "apps": POOL,
    "batch": POOL,
}


def parts_of(name, changes):
    """A subnet's id is written as the name of its part."""
    group = {"resource_group_name": f"${{azurerm_resource_group.{name}.name}}"}
    subnet = group | {"virtual_network_name": f"${{azurerm_virtual_network.{name}-vnet.name}}"}
    nodes = {"vnet_subnet_id": "subnet", "upgrade_settings": {"max_surge": "10%"}}
    pool = nodes | {"kubernetes_cluster_id": f"${{{CLUSTER}.{name}-cluster.id}}"}
    first = {"name": "system", "vm_size": SMALL, "node_count": 2, "temporary_name_for_rotation": "systemtmp"}
    parts = {
        "vnet": group | {"name": "net", "location": "eastus2", "address_space": ["10.8.0.0/16"]},
        "subnet": subnet | {"name": "nodes", "address_prefixes": ["10.8.0.0/20"]},
        "cluster": group
        | {"name": name, "location": "eastus2", "dns_prefix": "shop", "kubernetes_version": "1.34"}
        | {"network_profile": {"network_plugin": "azure", "network_plugin_mode": "overlay"}}
        | {"identity": {"type": "SystemAssigned"}, "default_node_pool": nodes | first},
        "apps": pool | {"name": "apps", "vm_size": SMALL, "node_count": 3, "temporary_name_for_rotation": "appstmp"},
    }
    for path, value in changes.items():
        *outer, key = path.split(".")
        place = parts
        for step in outer:
            place = place.setdefault(step, dict(subnet if step == "spare" else pool))
        place.pop(key, None)
        if value is not None:
            place[key] = value
    for arguments in *parts.values(), parts.get("cluster", {}).get("default_node_pool", {}):
        if "vnet_subnet_id" in arguments:
            arguments["vnet_subnet_id"] = f"${{{SUBNET}.{name}-{arguments['vnet_subnet_id']}.id}}"
    return parts


def configuration(changes_by_name):
    """As *.tf.json. Each resource is named NAME-PART."""
    resources = {"azurerm_resource_group": {name: {"name": name, "location": "eastus2"} for name in changes_by_name}}
    for name, changes in changes_by_name.items():
        for part, arguments in parts_of(name, changes).items():
            resources.setdefault(TYPES[part], {})[f"{name}-{part}"] = arguments
    return {"provider": {"azurerm": {"features": {}}}, "resource": resources}
