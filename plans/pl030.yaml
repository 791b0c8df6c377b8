name: pl030
description: Take Elemental nodes from their channel's oldest image to its newest, then roll back.
settings:
  provider: elemental
steps:
  - action: create channel
  - action: reset cluster
  - action: verify cluster created

  - action: create canary
  - action: verify canary ready
  - action: apply user manifests

  - action: record cluster state
  - action: update cluster version
  - action: verify cluster updated
  - action: verify cluster intact

  - action: apply upgraded manifests

  - action: record cluster state
  - action: rollback cluster
  - action: verify cluster rolledback
  - action: verify cluster intact
finally:
  - action: delete upgrade
