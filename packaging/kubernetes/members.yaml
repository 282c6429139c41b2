# One replica group. Untested on a real cluster. docs/install.md says what it needs.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: settle
spec:
  serviceName: settle-members
  replicas: 3
  # No member is ready until a second has started.
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {app.kubernetes.io/name: settle}
  template:
    metadata:
      labels: {app.kubernetes.io/name: settle}
    spec:
      # Or the Services would put SETTLE_PORT and the like among the settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # A leader that has handed over relays for up to 35 s, and then takes a checkpoint.
      terminationGracePeriodSeconds: 90
      securityContext:
        runAsNonRoot: true
        runAsUser: 9876
        runAsGroup: 9876
        fsGroup: 9876
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: settle}
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: topology.kubernetes.io/zone
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: settle}
      containers:
        - name: settle
          image: settle # Push the Dockerfile's image to your registry, and name it here.
          args: [serve]
          env:
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            # The volume's own root has lost+found.
            - {name: SETTLE_DATA, value: /var/lib/settle/data}
            - {name: SETTLE_BIND, value: 0.0.0.0}
            - {name: SETTLE_MEMBER_ADDRESS, value: $(POD).settle-members.$(NAMESPACE).svc}
            # Routes name the Service, so clients need no new ones when a leader dies.
            - {name: SETTLE_ADVERTISE, value: settle.$(NAMESPACE).svc}
            - name: SETTLE_HTTP_HOSTS
              value: settle,settle.$(NAMESPACE),settle.$(NAMESPACE).svc.cluster.local
            - {name: SETTLE_ADMIN_SECRET_FILE, value: /run/settle/admin/secret}
            - {name: SETTLE_TLS_CERTIFICATE, value: /run/settle/tls/tls.crt}
            - {name: SETTLE_TLS_KEY, value: /run/settle/tls/tls.key}
            - name: SETTLE_ETCD
              valueFrom: {secretKeyRef: {name: settle-etcd, key: urls}}
            - {name: SETTLE_ETCD_CA_FILE, value: /run/settle/etcd/ca.crt}
            - {name: SETTLE_ETCD_CERTIFICATE, value: /run/settle/etcd/tls.crt}
            - {name: SETTLE_ETCD_KEY, value: /run/settle/etcd/tls.key}
          ports:
            - {name: grpc, containerPort: 8081}
            - {name: http, containerPort: 9800}
            - {name: name-server, containerPort: 9876}
            - {name: broker-vip, containerPort: 10909}
            - {name: broker, containerPort: 10911}
            - {name: members, containerPort: 10912}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          # It bears with an election, during which no member is ready.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 5
          lifecycle:
            # Time for the Service to stop sending new connections here.
            preStop: {exec: {command: [sleep, "5"]}}
          resources:
            requests: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/settle}
            - {name: admin, mountPath: /run/settle/admin, readOnly: true}
            - {name: tls, mountPath: /run/settle/tls, readOnly: true}
            - {name: etcd, mountPath: /run/settle/etcd, readOnly: true}
      volumes:
        # 288 is the mode 0440.
        - {name: admin, secret: {secretName: settle-admin, defaultMode: 288}}
        - {name: tls, secret: {secretName: settle-tls, defaultMode: 288}}
        - {name: etcd, secret: {secretName: settle-etcd, defaultMode: 288}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: settle
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: settle}
