apiVersion: v2
name: azuredisk-csi-driver
version: 1.34.5
description: Stands in for the chart of kubernetes-sigs/azuredisk-csi-driver
