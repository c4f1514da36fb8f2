apiVersion: v2
name: istiod
version: 1.30.3
description: Stands in for the chart of istio/istio
