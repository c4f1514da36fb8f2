apiVersion: v2
name: traefik
version: 41.3.0
description: Stands in for the chart of traefik/traefik-helm-chart
