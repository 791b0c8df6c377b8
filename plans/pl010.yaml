name: pl010
description: Stop an upgrade where --stop-after says, then roll back from there.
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
  - action: update cluster partial
  - action: verify cluster partial
  - action: verify cluster intact

  - action: apply upgraded manifests

  - action: record cluster state
  - action: rollback cluster
  - action: verify cluster rolledback
  - action: verify cluster intact
finally:
  - action: delete cluster
  - action: verify cluster deleted
