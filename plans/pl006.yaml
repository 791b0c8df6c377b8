name: pl006
description: Grow the control plane from one member to three.
steps:
  - action: create cluster singlecontrolplane
  - action: verify cluster created
  - action: verify master ready
  - action: update cluster ha
  - action: verify cluster ha
finally:
  - action: delete cluster
  - action: verify cluster deleted
