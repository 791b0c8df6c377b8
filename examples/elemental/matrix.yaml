# The upgrade paths that a candidate image must pass before it is promoted. Each context is a management cluster with
# that release of the Elemental operator. Installing from an ISO is not covered.
# See what it holds with: kubecnfm matrix examples/elemental/matrix.yaml --list
plans: [pl030]
channel: ./channel.json
settings:
  context: latest-operator
  downstream-context: latest-nodes
  elemental-cluster: acceptance
paths:
  - { from: latest-stable, to: candidate }
  - { from: oldest-stable, to: candidate }
include:
  - { from: oldest-stable, to: candidate, context: oldest-operator, downstream-context: oldest-nodes }
