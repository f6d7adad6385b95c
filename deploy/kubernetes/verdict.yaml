# Merges the reports of shards.yaml. This Job fails if the run does.
apiVersion: batch/v1
kind: Job
metadata:
  name: gatevet-verdict
spec:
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
          args:
            - gatevet report reports/part-*.json --report reports/gatevet.json --report reports/gatevet.html
          volumeMounts:
            - {name: reports, mountPath: /data/reports}
      volumes:
        - {name: reports, persistentVolumeClaim: {claimName: gatevet-reports}}
