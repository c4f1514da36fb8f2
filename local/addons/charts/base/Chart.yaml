apiVersion: v2
name: base
version: 1.30.3
description: Stands in for the chart of istio/istio
