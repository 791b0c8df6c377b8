name: pl040
description: Upgrade the Cluster API providers under a running cluster, and check their order, webhooks and Machines.
settings:
  provider: capi
steps:
  - action: create providers
  - action: verify providers order
  - action: create cluster defaultcontrolplane
  - action: create nodepool defaultdataplane
  - action: verify cluster created
  - action: record machines
  - action: update providers
  - action: verify providers order
  - action: verify providers webhooks
  - action: verify machines kept
  - action: verify master ready
  - action: verify worker ready
finally:
  - action: delete cluster
  - action: verify cluster deleted
