# Laid over ../environments/base.yaml, this makes three clusters that take their turns:
#   azkctl apply -f ../environments/base.yaml -f clusters.yaml --soak 30m
metadata: {name: shop-dev, labels: {env: dev}}
---
metadata: {name: shop-east, labels: {env: prod}}
spec: {wave: 1}
---
metadata: {name: shop-west, labels: {env: prod}}
spec: {wave: 2, location: westus2}
