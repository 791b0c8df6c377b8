name: pl005
description: Upgrade one major release. Giant Swarm's rules allow no way back.
steps:
  - action: create cluster singlecontrolplane
  - action: create nodepool defaultdataplane
  - action: verify cluster created
  - action: verify master ready
  - action: verify worker ready

  - action: create canary
  - action: verify canary ready
  - action: create volume data
    requires: volumes
  - action: apply user manifests

  - action: record cluster state
  - action: update cluster major
  - action: verify cluster updated
  - action: verify cluster intact
  - action: verify volume data
    requires: volumes
  - action: delete volume data
    requires: volumes
finally:
  - action: delete cluster
  - action: verify cluster deleted
