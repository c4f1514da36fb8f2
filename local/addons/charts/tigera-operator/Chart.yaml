apiVersion: v2
name: tigera-operator
version: v3.32.1
description: Stands in for the chart of projectcalico/calico
