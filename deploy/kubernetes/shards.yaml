# Four shards as an Indexed Job. They leave their reports on a shared volume, for verdict.yaml to merge:
#
#   kubectl create configmap gatevet --from-file=gatevet.yaml --from-file=gatevet-baseline.yaml
#   kubectl apply -f shards.yaml && kubectl wait --for=condition=complete --timeout=30m job/gatevet-shards
#   kubectl apply -f verdict.yaml && kubectl logs --follow job/gatevet-verdict
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: gatevet-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: gatevet-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      containers:
        - name: gatevet
          image: registry.example/gatevet:0.1.0
          workingDir: /data
          command: [sh, -c]
          # A shard has done its job once it has written a report. The merge gives the verdict.
          args:
            - |
              shard=`expr "$JOB_COMPLETION_INDEX" + 1`
              part="reports/part-$shard.json"
              rm -f "$part"
              gatevet check --target config/gatevet.yaml --baseline config/gatevet-baseline.yaml \
                --shard "$shard/4" --seed 1 --report "$part" || test -f "$part"
          envFrom:
            # The variables that the target file takes its credentials from.
            - secretRef: {name: gatevet, optional: true}
          volumeMounts:
            - {name: config, mountPath: /data/config, readOnly: true}
            - {name: reports, mountPath: /data/reports}
      volumes:
        - {name: config, configMap: {name: gatevet}}
        - {name: reports, persistentVolumeClaim: {claimName: gatevet-reports}}
