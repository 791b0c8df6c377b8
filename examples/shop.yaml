# A small application to try with: kubecnfm plan pl003 --manifests examples/shop.yaml
apiVersion: v1
kind: ConfigMap
metadata: { name: shop, namespace: shop }
data: { currency: EUR }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: shop, namespace: shop }
spec:
  replicas: 2
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      containers:
        - name: web
          image: nginx:1.27
          envFrom: [{ configMapRef: { name: shop } }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: shop, namespace: shop }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  minReplicas: 3
  maxReplicas: 5
---
apiVersion: batch/v1
kind: Job
metadata: { name: import-prices, namespace: shop }
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: import, image: 'busybox:1.37', command: ['true'] }]
