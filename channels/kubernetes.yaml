# The releases that the local provider is tested with. Any other can be named in full.
releases:
  - version: v1.29.4
    notes: https://github.com/kubernetes/kubernetes/releases/tag/v1.29.4
  - version: v1.30.3
    notes: https://github.com/kubernetes/kubernetes/releases/tag/v1.30.3
  - version: v1.31.4
    notes: https://github.com/kubernetes/kubernetes/releases/tag/v1.31.4
  - version: v1.32.2
    notes: https://github.com/kubernetes/kubernetes/releases/tag/v1.32.2
  - version: v1.32.3
    notes: https://github.com/kubernetes/kubernetes/releases/tag/v1.32.3
  - version: v1.33.4
    notes: https://github.com/kubernetes/kubernetes/releases/tag/v1.33.4
  - version: v1.34.0
    notes: https://github.com/kubernetes/kubernetes/releases/tag/v1.34.0
  - version: v1.34.3
    notes: https://github.com/kubernetes/kubernetes/releases/tag/v1.34.3
