# Two chained Plans that leave a node alone when it has nothing to do. pl022 runs this file.
# To use it, rename skip-example, and put in your own HAS_WORK and upgrade containers.
apiVersion: v1
kind: ServiceAccount
metadata: { name: skip-example, namespace: system-upgrade }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: skip-example }
rules:
  # All that the prepare step needs, and a Plan that only cordons.
  - { apiGroups: [''], resources: [nodes], verbs: [get, patch] }
  # The drain runs in the same pod, and so under the same account.
  - { apiGroups: [''], resources: [pods], verbs: [get, list] }
  - { apiGroups: [''], resources: [pods/eviction], verbs: [create] }
  - { apiGroups: [apps], resources: [daemonsets], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: skip-example }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: skip-example }
subjects:
  - { kind: ServiceAccount, name: skip-example, namespace: system-upgrade }
---
apiVersion: upgrade.cattle.io/v1
kind: Plan
metadata: { name: skip-example-first, namespace: system-upgrade }
spec:
  version: '1'
  concurrency: 1
  nodeSelector:
    matchLabels: { kubernetes.io/os: linux }
  tolerations: [{ operator: Exists }]
  serviceAccountName: skip-example
  prepare:
    image: alpine/kubectl:1.34.1
    envs:
      # Exits 0 if the node has work, 1 if it has none, and with any other status if it cannot tell.
      - { name: HAS_WORK, value: test -e /host/run/reboot-required }
    command:
      - sh
      - -c
      - |
        sh -c "$HAS_WORK"
        answer=$?
        [ "$answer" = 1 ] || exit "$answer"
        kubectl label node "$SYSTEM_UPGRADE_NODE_NAME" --overwrite \
          "plan.upgrade.cattle.io/$SYSTEM_UPGRADE_PLAN_NAME=$SYSTEM_UPGRADE_PLAN_LATEST_HASH" || exit 2
        echo "Nothing to do on $SYSTEM_UPGRADE_NODE_NAME"
        # The label alone stops nothing. Exiting 0 would start the drain, and sleeping would leave the Job in place.
        exit 1
  drain: { force: true, skipWaitForDeleteTimeout: 60 }
  upgrade:
    image: alpine/kubectl:1.34.1
    command: [echo, The first piece of work goes here]
---
apiVersion: upgrade.cattle.io/v1
kind: Plan
metadata: { name: skip-example-second, namespace: system-upgrade }
spec:
  version: '1'
  concurrency: 1
  # A skipped node gets the plan label, but no postCompleteLabels. Once the first Plan has a second version, select
  # by its status.latestHash with the operator In.
  nodeSelector:
    matchExpressions:
      - { key: plan.upgrade.cattle.io/skip-example-first, operator: Exists }
      - { key: plan.upgrade.cattle.io/skip-example-first, operator: NotIn, values: [disabled] }
  tolerations: [{ operator: Exists }]
  serviceAccountName: skip-example
  prepare:
    image: alpine/kubectl:1.34.1
    envs:
      - { name: HAS_WORK, value: test -e /host/run/reboot-required }
    command:
      - sh
      - -c
      - |
        sh -c "$HAS_WORK"
        answer=$?
        [ "$answer" = 1 ] || exit "$answer"
        kubectl label node "$SYSTEM_UPGRADE_NODE_NAME" --overwrite \
          "plan.upgrade.cattle.io/$SYSTEM_UPGRADE_PLAN_NAME=$SYSTEM_UPGRADE_PLAN_LATEST_HASH" || exit 2
        echo "Nothing to do on $SYSTEM_UPGRADE_NODE_NAME"
        exit 1
  cordon: true
  upgrade:
    image: alpine/kubectl:1.34.1
    command: [echo, The second piece of work goes here]
