# Three nodes on PostgreSQL and S3. Build the image from the Dockerfile, and write commons.toml:
#   database = "postgres://commons:PASSWORD@db.example.org/commons"
#   public_url = "https://commons.example.org"
#   allowed_hosts = ["commons", "commons.default", "commons.default.svc", "commons.default.svc.cluster.local"]
#   [s3]
#   url = "https://s3.eu-west-1.amazonaws.com/commons-files"
# allowed_hosts has the names by which pods reach the Service. Put your namespace in place of default.
# Then make the secret:
#   commons server keygen signing.key
#   kubectl create secret generic commons --from-file=signing.key --from-file=commons.toml
# For the first operator's token:
#   kubectl exec deploy/commons -- /commons server recover --config /etc/commons/commons.toml --data /data --signing-key /etc/commons/signing.key --json
apiVersion: apps/v1
kind: Deployment
metadata:
  name: commons
spec:
  replicas: 3
  selector:
    matchLabels: { app: commons }
  template:
    metadata:
      labels: { app: commons }
    spec:
      automountServiceAccountToken: false # true, if a workload rule needs it as its token_file
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 65532 }
      containers:
        - name: commons
          image: commons:latest
          args: [serve, --config, /etc/commons/commons.toml, --signing-key, /etc/commons/signing.key, --data, /data, --listen, "0.0.0.0:7420", --json]
          ports:
            - { name: http, containerPort: 7420 }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: secret, mountPath: /etc/commons, readOnly: true }
            - { name: scratch, mountPath: /data } # uploads pass through it
      volumes:
        - name: secret
          secret: { secretName: commons, defaultMode: 0440 }
        - name: scratch
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: commons
spec:
  selector: { app: commons }
  ports:
    - { name: http, port: 7420, targetPort: http }
