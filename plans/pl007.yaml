name: pl007
description: Add the first node pool to a cluster that has been running without one.
steps:
  - action: create cluster singlecontrolplane
  - action: verify cluster created
  - action: verify master ready
  - action: verify master hostnetworkpod
    requires: apps
    # The operators are to have gone quiet before the pool comes. A step that is unsupported has no cooldown.
    cooldown: 30m
  - action: create nodepool defaultdataplane
  - action: verify worker ready
  - action: verify worker hostnetworkpod
    requires: apps
  - action: verify kiam podandsecret
    requires: kiam
  - action: create kiam awsapicall
    requires: kiam
  - action: verify kiam awsapicall
    requires: kiam
  - action: delete kiam awsapicall
    requires: kiam
finally:
  - action: delete cluster
  - action: verify cluster deleted
