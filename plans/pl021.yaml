name: pl021
description: Ask k3s for a downgrade, an earlier release month or a skipped minor, and expect a refusal.
settings:
  provider: suc
steps:
  - action: verify cluster created
  - action: update cluster forbidden
  - action: verify update refused
finally:
  - action: delete upgrade
