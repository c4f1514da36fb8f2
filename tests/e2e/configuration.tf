# Most of what `import terraform` reads, in one configuration. The fuzzer starts from it.
variable "name" { default = "shop" }
variable "pools" {
  type    = map(object({ size = string, spot = optional(bool, false) }))
  default = { web = { size = "Standard_D2ds_v5" }, batch = { size = "Standard_D8ds_v5", spot = true } }
}

resource "azurerm_resource_group" "main" {
  name     = "${var.name}-rg"
  location = "East US 2"
}

resource "azurerm_virtual_network" "main" {
  name                = "net"
  resource_group_name = azurerm_resource_group.main.name
  address_space       = ["10.8.0.0/16"]
  subnet {
    name             = "nodes"
    address_prefixes = ["10.8.0.0/20"]
  }
}

resource "azurerm_kubernetes_cluster" "main" {
  name                      = var.name
  location                  = azurerm_resource_group.main.location
  resource_group_name       = azurerm_resource_group.main.name
  sku_tier                  = "Paid"
  automatic_channel_upgrade = "node-image"
  run_command_enabled       = false
  tags                      = { team = "web" }

  default_node_pool {
    name                         = "system"
    vm_size                      = "Standard_D4ds_v5"
    node_count                   = "2"
    zones                        = [1, "2"]
    only_critical_addons_enabled = true
    vnet_subnet_id               = tolist(azurerm_virtual_network.main.subnet)[0].id
    tags                         = { team = "web", own = "yes" }
  }
  identity {
    type = "SystemAssigned"
  }
  api_server_access_profile {
    authorized_ip_ranges = ["203.0.113.7"]
  }
  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = "overlay"
    service_cidrs       = ["10.9.0.0/16"]
    load_balancer_profile {
      managed_outbound_ip_count = 2
    }
  }
  auto_scaler_profile {
    max_unready_nodes = 5
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "more" {
  for_each              = var.pools
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  name                  = each.key
  vm_size               = each.value.size
  priority              = each.value.spot ? "Spot" : "Regular"
  enable_auto_scaling   = true
  min_count             = 0
  max_count             = 4
  node_labels           = { pool = each.key }
  dynamic "kubelet_config" {
    for_each = each.value.spot ? [1000] : []
    content {
      pod_max_pid = kubelet_config.value
    }
  }
}

resource "azurerm_role_assignment" "reader" {
  count                = 1
  scope                = azurerm_resource_group.main.id
  role_definition_name = "Reader"
  principal_id         = one(azurerm_kubernetes_cluster.main.kubelet_identity[*].object_id)
}
