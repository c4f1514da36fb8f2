apiVersion: v2
name: cloud-provider-azure
version: 1.36.0
description: Stands in for the chart of kubernetes-sigs/cloud-provider-azure
