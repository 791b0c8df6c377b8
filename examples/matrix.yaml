# See what it holds with: kubecnfm matrix examples/matrix.yaml --list
plans: [pl003]
releases: [v1.32.3, v1.33.4, v1.34.3]
paths: all
axes:
  rollback: [binary, snapshot]
