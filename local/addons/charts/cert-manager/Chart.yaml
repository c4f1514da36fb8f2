apiVersion: v2
name: cert-manager
version: v1.21.1
description: Stands in for the chart of cert-manager/cert-manager
