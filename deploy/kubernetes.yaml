# Three replicas on one PostgreSQL database. Set the image and OLLAMA_HOST, and first make these:
#
#   kubectl create secret generic prodsec --from-env-file=.env    # SLACK_BOT_TOKEN, SLACK_APP_TOKEN and PRODSEC_DB
#   kubectl create configmap prodsec --from-file=prodsec.yaml --from-file=policy.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prodsec
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: prodsec}
  template:
    metadata:
      labels: {app.kubernetes.io/name: prodsec}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: prodsec}
      containers:
        - name: prodsec
          image: registry.example.com/prodsec:1.0.0
          env:
            - {name: PRODSEC_HTTP, value: "0.0.0.0:8080"}
            - {name: PRODSEC_CONFIG, value: /etc/prodsec/prodsec.yaml}
            - {name: PRODSEC_POLICY, value: /etc/prodsec/policy.yaml}
            - {name: OLLAMA_HOST, value: "ollama:11434"}
            # Each is required. Without the last, every replica would make a SQLite file of its own.
            - {name: SLACK_BOT_TOKEN, valueFrom: {secretKeyRef: {name: prodsec, key: SLACK_BOT_TOKEN}}}
            - {name: SLACK_APP_TOKEN, valueFrom: {secretKeyRef: {name: prodsec, key: SLACK_APP_TOKEN}}}
            - {name: PRODSEC_DB, valueFrom: {secretKeyRef: {name: prodsec, key: PRODSEC_DB}}}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 3
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/prodsec, readOnly: true}
            - {name: scratch, mountPath: /data}
      volumes:
        - {name: settings, configMap: {name: prodsec}}
        - {name: scratch, emptyDir: {sizeLimit: 4Gi}}
---
apiVersion: v1
kind: Service
metadata:
  name: prodsec
spec:
  selector: {app.kubernetes.io/name: prodsec}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: prodsec
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: prodsec}
