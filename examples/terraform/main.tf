# An AKS cluster as Terraform has it, for `azkctl check --terraform`. prod.tfvars has a mistake.

terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = "~> 4.0" }
  }
}

provider "azurerm" {
  features {}
}

resource "azurerm_resource_group" "main" {
  name     = "shop-${var.stage}"
  location = "eastus2"
}

resource "azurerm_kubernetes_cluster" "main" {
  name                = "shop-${var.stage}"
  dns_prefix          = "shop-${var.stage}"
  location            = azurerm_resource_group.main.location
  resource_group_name = azurerm_resource_group.main.name
  sku_tier            = "Standard"

  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4ds_v5"
    node_count = 1 # azkctl:waive single-system-node
  }

  identity {
    type = "SystemAssigned"
  }

  maintenance_window_node_os {
    frequency   = "Weekly"
    interval    = 1
    day_of_week = "Sunday"
    start_time  = "02:00"
    utc_offset  = "+00:00"
    duration    = 4
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "work" {
  for_each              = var.pools
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  name                  = each.key
  vm_size               = each.value.size
  node_count            = each.value.count
  os_disk_type          = "Ephemeral"
  os_disk_size_gb       = each.value.disk_gb
}
