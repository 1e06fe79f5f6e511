# Three copies of the image that the Dockerfile builds. Push it where your cluster finds it.
#
#   kubectl apply -f kubernetes.yaml
#   ptyard --host k8s://default/app=shop
#
# Whoever looks needs the rights to list and get pods, and to create pods/exec.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 3
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      terminationGracePeriodSeconds: 20
      containers:
        - name: shop
          image: shop
          imagePullPolicy: IfNotPresent
