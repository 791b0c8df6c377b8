name: pl020
description: Upgrade k3s or RKE2 through the system-upgrade-controller, servers before agents.
settings:
  provider: suc
steps:
  - action: verify cluster created

  - action: create canary
  - action: verify canary ready
  - action: apply user manifests

  - action: record cluster state
  - action: update cluster version
  - action: verify cluster updated
  - action: verify cluster intact
finally:
  - action: delete upgrade
