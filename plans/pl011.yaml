name: pl011
description: Upgrade, roll back and upgrade again, to show what comes back and what is gone for good.
steps:
  - action: create cluster defaultcontrolplane
  - action: create nodepool defaultdataplane
  - action: verify cluster created
  - action: verify master ready
  - action: verify worker ready

  - action: create canary
  - action: verify canary ready
  - action: apply user manifests

  - action: record cluster state
  - action: update cluster minor
  - action: verify cluster updated
  - action: verify cluster intact

  - action: apply upgraded manifests

  - action: record cluster state
  - action: rollback cluster
  - action: verify cluster rolledback
  - action: verify cluster intact

  - action: record cluster state
  - action: update cluster minor
  - action: verify cluster updated
  - action: verify cluster intact
finally:
  - action: delete cluster
  - action: verify cluster deleted
