name: shop
description: Upgrade a minor under the shop, and see that it still has its pods.
settings:
  create-release: 1.33
steps:
  - action: create cluster defaultcontrolplane
  - action: create nodepool defaultdataplane
  - action: apply manifests
    with: { path: shop.yaml }
  - action: record cluster state
  - action: update cluster minor
  - action: verify cluster updated
  - action: verify cluster intact
  - action: verify objects match
    timeout: 2m
    with:
      apiVersion: apps/v1
      kind: Deployment
      namespace: shop
      name: shop
      match: { status: { readyReplicas: 3 } }
      for: 2s
finally:
  - action: delete cluster
  - action: verify cluster deleted
