name: pl031
description: Add a newer entry to an Elemental channel, and expect it to upgrade nothing by itself.
settings:
  provider: elemental
steps:
  - action: create channel
    with: { holdBack: true }
  # Leaves a ManagedOSImage in place that refers to the channel, as on a cluster in use.
  - action: reset cluster
    with: { always: true }
  - action: verify cluster created
  - action: create channel entry
  - action: verify nodes untouched
finally:
  - action: delete upgrade
