apiVersion: v2
name: kamaji
version: 0.0.0+latest
description: Stands in for the chart of clastix/kamaji
