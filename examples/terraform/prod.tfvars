stage = "prod"
pools = {
  web   = { size = "Standard_D2ds_v5", count = 6, disk_gb = 128 }
  batch = { size = "Standard_D8ds_v5", count = 2, disk_gb = 128 }
}
