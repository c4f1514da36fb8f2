apiVersion: v2
name: cluster-autoscaler
version: 9.59.0
description: Stands in for the chart of kubernetes/autoscaler
