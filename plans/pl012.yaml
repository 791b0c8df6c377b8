name: pl012
description: Go from an old release to a new one, a minor at a time.
steps:
  - action: create cluster defaultcontrolplane
  - action: create nodepool defaultdataplane
  - action: verify cluster created
  - action: verify master ready
  - action: verify worker ready

  - action: create canary
  - action: verify canary ready
  - action: apply user manifests

  - each: minor
    steps:
      - action: record cluster state
      - action: update cluster minor
      - action: verify cluster updated
      - action: verify cluster intact
finally:
  - action: delete cluster
  - action: verify cluster deleted
