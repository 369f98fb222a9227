# Rules for Prometheus's JMX exporter on a Kafka Connect worker: Couchflow's metrics, and the worker's own that the
# alerts and the dashboard use. Use no YAML aliases here: Strimzi turns this file into JSON, and does not resolve them.
lowercaseOutputName: true
includeObjectNames:
  - couchflow:*
  - kafka.connect:type=connector-metrics,*
  - kafka.connect:type=connector-task-metrics,*
  - kafka.connect:type=sink-task-metrics,*
  - kafka.connect:type=source-task-metrics,*
  - kafka.connect:type=connect-coordinator-metrics,*
  - kafka.consumer:type=consumer-coordinator-metrics,*
  - kafka.consumer:type=consumer-fetch-manager-metrics,*
  - kafka.consumer:type=consumer-metrics,*

rules:
  - pattern: 'couchflow<type=([a-z-]+), connector="?(.*?)"?, task=(\d+)(?:, database="?(.*?)"?)?(?:, copy=(\d+))?><>([a-z-]+-total):'
    name: couchflow_$1_$6
    type: COUNTER
    labels: {connector: $2, task: $3, database: $4, copy: $5}
    cache: true
  - pattern: 'couchflow<type=([a-z-]+), connector="?(.*?)"?, task=(\d+)(?:, database="?(.*?)"?)?(?:, copy=(\d+))?><>(?!seq:)([a-z-]+):'
    name: couchflow_$1_$6
    type: GAUGE
    labels: {connector: $2, task: $3, database: $4, copy: $5}
    cache: true

  - pattern: 'kafka.connect<type=connector(?:-task)?-metrics, connector="?(.*?)"?(?:, task=(\d+))?><>status: (\w+)'
    name: kafka_connect_status
    help: 1 for the state that a connector or one of its tasks is in.
    type: GAUGE
    value: 1
    labels: {connector: $1, task: $2, status: $3}
  - pattern: 'kafka.connect<type=sink-task-metrics, connector="?(.*?)"?, task=(\d+)><>sink-record-send-total:'
    name: kafka_connect_sink_records_total
    type: COUNTER
    labels: {connector: $1, task: $2}
  - pattern: 'kafka.connect<type=(source|sink)-task-metrics, connector="?(.*?)"?, task=(\d+)><>(?:source|sink)-record-active-count:'
    name: kafka_connect_$1_records_in_flight
    type: GAUGE
    labels: {connector: $2, task: $3}
  - pattern: 'kafka.connect<type=source-task-metrics, connector="?(.*?)"?, task=(\d+)><>source-record-write-total:'
    name: kafka_connect_source_records_total
    type: COUNTER
    labels: {connector: $1, task: $2}
  - pattern: 'kafka.connect<type=connect-coordinator-metrics, client-id=.*><>last-heartbeat-seconds-ago:'
    name: kafka_connect_seconds_since_heartbeat
    type: GAUGE
  - pattern: 'kafka.consumer<type=consumer-coordinator-metrics, client-id="?connector-consumer-(.*)-(\d+)"?><>commit-total:'
    name: kafka_connect_sink_commits_total
    type: COUNTER
    labels: {connector: $1, task: $2}
  - pattern: 'kafka.consumer<type=consumer-fetch-manager-metrics, client-id="?connector-consumer-(.*)-(\d+)"?, topic=(.*), partition=(\d+)><>records-lag:'
    name: kafka_connect_sink_lag
    type: GAUGE
    labels: {connector: $1, task: $2, topic: $3, partition: $4}
  - pattern: 'kafka.consumer<type=consumer-metrics, client-id="?connector-consumer-(.*)-(\d+)"?><>last-poll-seconds-ago:'
    name: kafka_connect_sink_seconds_since_poll
    type: GAUGE
    labels: {connector: $1, task: $2}
