apiVersion: v2
name: steward
version: 0.4.0
description: Stands in for the chart of butlerdotdev/steward
