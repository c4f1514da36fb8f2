# A valid cluster that azapi makes. test_terraform.py makes each of its values and objects unknown in turn.
provider "azapi" {
  subscription_id = "11111111-1111-1111-1111-111111111111"
}

data "azapi_client_config" "current" {}

resource "azapi_resource" "group" {
  type      = "Microsoft.Resources/resourceGroups@2024-11-01"
  parent_id = data.azapi_client_config.current.subscription_resource_id
  name      = "shop-rg"
  location  = "eastus2"
}

resource "azapi_resource" "vnet" {
  type      = "Microsoft.Network/virtualNetworks@2024-05-01"
  parent_id = azapi_resource.group.id
  name      = "net"
  body = {
    properties = {
      addressSpace = {
        addressPrefixes = ["10.8.0.0/16"]
      }
      subnets = [{ name = "nodes", properties = { addressPrefix = "10.8.0.0/20" } }]
    }
  }
}

resource "azapi_resource" "pods" {
  type      = "Microsoft.Network/virtualNetworks/subnets@2024-05-01"
  parent_id = azapi_resource.vnet.id
  name      = "pods"
  body = {
    properties = {
      addressPrefix = "10.8.64.0/18"
    }
  }
}

resource "azapi_resource" "main" {
  type      = "Microsoft.ContainerService/managedClusters@2025-05-01"
  parent_id = azapi_resource.group.id
  name      = "shop"
  location  = azapi_resource.group.location
  tags      = { team = "web" }
  identity {
    type = "SystemAssigned"
  }
  body = {
    sku = {
      name = "Base"
      tier = "Standard"
    }
    properties = {
      dnsPrefix         = "shop-api"
      kubernetesVersion = "1.33"
      enableRBAC        = true
      httpProxyConfig   = null
      apiServerAccessProfile = {
        authorizedIPRanges = ["203.0.113.0/24"]
        disableRunCommand  = true
      }
      networkProfile = {
        networkPlugin = "azure"
        networkPolicy = "calico"
        serviceCIDR   = "10.9.0.0/16"
        dnsServiceIP  = "10.9.0.10"
      }
      agentPoolProfiles = [{
        name         = "system"
        mode         = "System"
        vmSize       = "Standard_D4ds_v5"
        count        = 2
        maxPods      = 30
        enableFIPS   = false
        vnetSubnetID = "${azapi_resource.vnet.id}/subnets/nodes"
        podSubnetID  = azapi_resource.pods.id
      }]
    }
  }
}

resource "azapi_update_resource" "version" {
  type        = "Microsoft.ContainerService/managedClusters@2025-05-01"
  resource_id = azapi_resource.main.id
  body        = jsonencode({ properties = { kubernetesVersion = "1.34" } })
}

resource "azapi_resource" "batch" {
  type      = "Microsoft.ContainerService/managedClusters/agentPools@2025-05-01"
  parent_id = azapi_resource.main.id
  name      = "batch"
  body = jsonencode({
    properties = {
      vmSize            = "Standard_D8ds_v5"
      enableAutoScaling = true
      minCount          = 0
      maxCount          = 4
      scaleSetPriority  = "Spot"
      availabilityZones = ["1"]
      vnetSubnetId      = format("%s/subnets/%s", azapi_resource.vnet.id, "nodes")
      podSubnetID       = azapi_resource.pods.id
    }
  })
}

resource "azapi_resource" "reader" {
  type      = "Microsoft.Authorization/roleAssignments@2022-04-01"
  parent_id = azapi_resource.group.id
  body = { # Stays known: without its principal, it is left out.
    properties = { # So does this.
      principalId      = azapi_resource.main.output.properties.identityProfile.kubeletidentity.objectId
      roleDefinitionId = "${data.azapi_client_config.current.subscription_resource_id}/providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7"
    }
  }
}

resource "azapi_resource" "window" {
  type      = "Microsoft.ContainerService/managedClusters/maintenanceConfigurations@2025-05-01"
  parent_id = azapi_resource.main.id
  name      = "aksManagedAutoUpgradeSchedule" # Stays known: without it, this is an entry of `resources`.
  body = {
    properties = {
      maintenanceWindow = {
        startTime     = "02:00"
        durationHours = 5
        schedule      = { weekly = { dayOfWeek = "Monday", intervalWeeks = 1 } }
      }
    }
  }
}
