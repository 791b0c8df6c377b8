name: pl022
description: Cancel chained Plans from their prepare step, and expect no drain where there is no work.
settings:
  provider: suc
steps:
  - action: create canary
  - action: verify canary ready
  - action: apply upgrade plans
  - action: verify nodes skipped
finally:
  - action: delete upgrade
