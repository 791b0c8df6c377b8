name: pl005
description: Upgrade one major release. Giant Swarm's rules allow no way back.
steps:
  - action: create cluster singlecontrolplane
  - action: create nodepool defaultdataplane
  - action: verify cluster created
  - action: verify master ready
  - action: verify worker ready
  - action: update cluster major
  - action: verify cluster updated
finally:
  - action: delete cluster
  - action: verify cluster deleted
