variable "stage" {
  type = string
}

variable "pools" {
  type    = map(object({ size = string, count = number, disk_gb = number }))
  default = {}
}
