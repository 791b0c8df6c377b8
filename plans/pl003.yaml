name: pl003
description: Upgrade one minor release, then roll back.
steps:
  - action: create cluster defaultcontrolplane
  - action: create nodepool defaultdataplane
  - action: verify cluster created
  - action: verify master ready
  - action: verify worker ready
  - action: update cluster minor
  - action: verify cluster updated
  - action: rollback cluster
  - action: verify cluster rolledback
finally:
  - action: delete cluster
  - action: verify cluster deleted
