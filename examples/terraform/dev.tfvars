stage = "dev"
pools = {
  web = { size = "Standard_D2ds_v5", count = 2, disk_gb = 64 }
}
