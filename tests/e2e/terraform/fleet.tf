# 100 resources for each cluster, of which 10 are pools.
variable "clusters" { type = number }

resource "azurerm_virtual_network" "all" {
  count               = var.clusters
  name                = "net${count.index}"
  resource_group_name = "fleet"
  address_space       = ["10.8.0.0/16"]
}

resource "azurerm_subnet" "all" {
  count                = var.clusters * 10
  name                 = "subnet${count.index}"
  resource_group_name  = "fleet"
  virtual_network_name = azurerm_virtual_network.all[floor(count.index / 10)].name
  address_prefixes     = [cidrsubnet("10.8.0.0/16", 4, count.index % 10)]
}

resource "azurerm_kubernetes_cluster" "all" {
  count               = var.clusters
  name                = "cluster${count.index}"
  location            = "eastus2"
  resource_group_name = "fleet"
  default_node_pool {
    name           = "system"
    vm_size        = "Standard_D4ds_v5"
    vnet_subnet_id = azurerm_subnet.all[count.index * 10].id
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "all" {
  count                 = var.clusters * 10
  kubernetes_cluster_id = element(azurerm_kubernetes_cluster.all, floor(count.index / 10)).id
  name                  = "pool${count.index}"
  vm_size               = "Standard_D4ds_v5"
  vnet_subnet_id        = azurerm_subnet.all[count.index].id
}

resource "azurerm_role_assignment" "all" {
  count                = var.clusters * 28
  scope                = azurerm_storage_account.all[count.index].id
  role_definition_name = "Reader"
  principal_id         = azurerm_kubernetes_cluster.all[count.index % var.clusters].kubelet_identity[0].object_id
}

resource "azurerm_storage_account" "all" {
  count               = var.clusters * 50
  name                = "data${count.index}"
  resource_group_name = "fleet"
}
