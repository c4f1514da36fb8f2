apiVersion: v2
name: crd.projectcalico.org.v1
version: v3.32.1
description: Stands in for the chart of projectcalico/calico
