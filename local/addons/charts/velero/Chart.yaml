apiVersion: v2
name: velero
version: 12.1.0
description: Stands in for the chart of vmware-tanzu/helm-charts
