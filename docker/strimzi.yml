# A worker for Strimzi 1.2. Set the image and the brokers; docs/docker.md has the steps.
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: couchflow
  annotations:
    strimzi.io/use-connector-resources: "true"
spec:
  version: 4.3.1
  image: registry.example.com/couchflow-strimzi:0.2.0
  replicas: 2
  bootstrapServers: my-cluster-kafka-bootstrap:9092
  groupId: couchflow
  configStorageTopic: couchflow-connect-configs
  offsetStorageTopic: couchflow-connect-offsets
  statusStorageTopic: couchflow-connect-status
  config:
    config.storage.replication.factor: -1
    offset.storage.replication.factor: -1
    status.storage.replication.factor: -1
    offset.flush.interval.ms: 5000
    exactly.once.source.support: enabled
    consumer.isolation.level: read_committed
    producer.transaction.timeout.ms: 900000
    config.providers: env
    config.providers.env.class: org.apache.kafka.common.config.provider.EnvVarConfigProvider
    config.providers.env.param.allowlist.pattern: .*(PASSWORD|TOKEN|KEY|SECRET|JAAS_CONFIG)
  metricsConfig:
    type: jmxPrometheusExporter
    valueFrom:
      configMapKeyRef: {name: couchflow-metrics, key: jmx-exporter.yml}
  template:
    connectContainer:
      env:
        - name: COUCHDB_PASSWORD
          valueFrom:
            secretKeyRef: {name: couchflow, key: couchdb-password}
        - name: POSTGRES_PASSWORD
          valueFrom:
            secretKeyRef: {name: couchflow, key: postgres-password}
