# A valid cluster with many settings. test_terraform.py makes each of its values and blocks unknown in turn.
provider "azurerm" {
  subscription_id = "11111111-1111-1111-1111-111111111111"
}

resource "azurerm_resource_group" "main" {
  name     = "shop-rg"
  location = "eastus2"
}

resource "azurerm_virtual_network" "main" {
  name                = "net"
  resource_group_name = azurerm_resource_group.main.name
  address_space       = ["10.8.0.0/16", "fd00:8::/48"]
  dns_servers         = ["10.8.0.4"]
}

resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = azurerm_resource_group.main.name
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = ["10.8.0.0/20", "fd00:8:0:1::/64"]
}

resource "azurerm_subnet" "batch" {
  name                 = "batch"
  resource_group_name  = azurerm_resource_group.main.name
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = ["10.8.16.0/20", "fd00:8:0:2::/64"]
}

resource "azurerm_subnet" "api" {
  name                 = "api"
  resource_group_name  = azurerm_resource_group.main.name
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = ["10.8.32.0/28", "fd00:8:0:3::/64"]
}

data "azurerm_network_security_group" "guard" {
  name                = "guard"
  resource_group_name = "security"
}

resource "azurerm_subnet_network_security_group_association" "nodes" {
  subnet_id                 = azurerm_subnet.nodes.id
  network_security_group_id = data.azurerm_network_security_group.guard.id
}

data "azurerm_user_assigned_identity" "cluster" {
  name                = "control-plane"
  resource_group_name = "identities"
}

data "azurerm_user_assigned_identity" "kubelet" {
  name                = "nodes"
  resource_group_name = "identities"
}

data "azurerm_log_analytics_workspace" "logs" {
  name                = "logs"
  resource_group_name = "monitoring"
}

data "azurerm_container_registry" "images" {
  name                = "images"
  resource_group_name = "platform"
}

resource "azurerm_kubernetes_cluster" "main" {
  name                         = "shop"
  location                     = azurerm_resource_group.main.location
  resource_group_name          = azurerm_resource_group.main.name
  dns_prefix                   = "shop-api"
  kubernetes_version           = "1.34"
  sku_tier                     = "Standard"
  node_resource_group          = "shop-nodes"
  automatic_upgrade_channel    = "patch"
  node_os_upgrade_channel      = "SecurityPatch"
  local_account_disabled       = true
  run_command_enabled          = false
  azure_policy_enabled         = true
  image_cleaner_enabled        = true
  image_cleaner_interval_hours = 48
  oidc_issuer_enabled          = true
  workload_identity_enabled    = true
  tags                         = { team = "web" }

  default_node_pool {
    name                         = "system"
    vm_size                      = "Standard_D4ds_v5"
    node_count                   = 3
    max_pods                     = 250
    zones                        = ["1", "2"]
    only_critical_addons_enabled = true
    os_disk_type                 = "Ephemeral"
    os_disk_size_gb              = 100
    vnet_subnet_id               = azurerm_subnet.nodes.id
    upgrade_settings {
      max_surge = "33%"
    }
  }
  identity {
    type         = "UserAssigned"
    identity_ids = [data.azurerm_user_assigned_identity.cluster.id]
  }
  kubelet_identity {
    client_id                 = data.azurerm_user_assigned_identity.kubelet.client_id
    object_id                 = data.azurerm_user_assigned_identity.kubelet.principal_id
    user_assigned_identity_id = data.azurerm_user_assigned_identity.kubelet.id
  }
  azure_active_directory_role_based_access_control {
    admin_group_object_ids = ["22222222-2222-2222-2222-222222222222"]
    azure_rbac_enabled     = true
  }
  api_server_access_profile {
    authorized_ip_ranges                = ["203.0.113.0/24"]
    virtual_network_integration_enabled = true
    subnet_id                           = azurerm_subnet.api.id
  }
  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = "overlay"
    network_data_plane  = "cilium"
    network_policy      = "cilium"
    ip_versions         = ["IPv4", "IPv6"]
    pod_cidrs           = ["10.100.0.0/14", "fd00:10::/64"]
    service_cidrs       = ["10.9.0.0/16", "fd00:9::/108"]
    dns_service_ip      = "10.9.0.10"
    outbound_type       = "loadBalancer"
    load_balancer_profile {
      managed_outbound_ip_count = 2
      idle_timeout_in_minutes   = 10
    }
  }
  auto_scaler_profile {
    expander          = "least-waste"
    max_unready_nodes = 5
  }
  key_vault_secrets_provider {
    secret_rotation_enabled  = true
    secret_rotation_interval = "5m"
  }
  oms_agent {
    log_analytics_workspace_id      = data.azurerm_log_analytics_workspace.logs.id
    msi_auth_for_monitoring_enabled = true # Stays known: under `arm`, the agent gets no rule from azkctl.
  }
  storage_profile {
    file_driver_enabled = false
  }
  maintenance_window_node_os {
    frequency   = "Weekly"
    interval    = 2
    day_of_week = "Sunday"
    start_time  = "01:00"
    duration    = 6
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "batch" {
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  name                  = "batch"
  vm_size               = "Standard_D8ds_v5"
  mode                  = "User"
  os_type               = "Linux"
  os_sku                = "AzureLinux"
  priority              = "Spot"
  eviction_policy       = "Delete"
  spot_max_price        = 0.25
  auto_scaling_enabled  = true
  min_count             = 1
  max_count             = 4
  node_labels           = { work = "batch" }
  node_taints           = ["work=batch:NoSchedule"]
  tags                  = { own = "yes" }
  vnet_subnet_id        = azurerm_subnet.batch.id
  kubelet_config {
    pod_max_pid = 1000
  }
  linux_os_config {
    swap_file_size_mb = 1024
  }
}

resource "azurerm_role_assignment" "pull" {
  scope                = data.azurerm_container_registry.images.id
  role_definition_name = "AcrPull"
  principal_id         = data.azurerm_user_assigned_identity.kubelet.principal_id
}
