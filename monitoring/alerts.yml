groups:
  - name: couchflow
    rules:
      - alert: CouchflowFailed
        expr: >-
          kafka_connect_status{status="failed"}
        for: 1m
        labels: {severity: critical, verdict: failed}
        annotations:
          summary: "{{ $labels.connector }} has failed. `couchflow status` shows the cause."

      - alert: CouchflowSourceStalled
        expr: >-
          (couchflow_source_connected == 0 or couchflow_source_seconds_since_contact > 600 or couchflow_source_task_watch_connected == 0)
          unless on (connector) kafka_connect_status{status="paused"}
        for: 2m
        labels: {severity: critical, verdict: unreachable}
        annotations:
          summary: "{{ $labels.connector }} cannot read {{ or $labels.database `its server` }}. `couchflow status` says why."

      - alert: CouchflowSourceBlocked
        expr: >-
          max by (connector) (kafka_connect_source_records_in_flight > 0 and rate(kafka_connect_source_records_total[75s]) == 0)
        for: 2m
        labels: {severity: critical, verdict: stalled}
        annotations:
          summary: "Kafka takes no records from {{ $labels.connector }}."

      - alert: CouchflowInDoubt
        expr: >-
          couchflow_source_in_doubt == 1
          unless on (connector) kafka_connect_status{status="paused"}
        for: 1m
        labels: {severity: warning, verdict: in doubt}
        annotations:
          summary: "The copy of {{ $labels.database }} may differ from its source. `couchflow status` shows the cure."

      - alert: CouchflowSourceLagging
        expr: >-
          (couchflow_source_seconds_behind > 5 and couchflow_source_connected == 1)
          unless on (connector) kafka_connect_status{status="paused"}
        for: 15m
        labels: {severity: warning, verdict: catching up}
        annotations:
          summary: "{{ $labels.connector }} has not caught up with {{ $labels.database }} for {{ $value | humanizeDuration }}."

      - alert: CouchflowSinkStalled
        expr: >-
          max by (connector) (
            (couchflow_couchbase_sink_writes_in_flight > 0 and rate(couchflow_couchbase_sink_writes_total[2m]) == 0)
            or (couchflow_couchdb_sink_writes_in_flight > 0 and rate(couchflow_couchdb_sink_writes_total[2m]) == 0)
            or (kafka_connect_sink_records_in_flight > 0 and rate(kafka_connect_sink_commits_total[75s]) == 0)
            or kafka_connect_sink_seconds_since_poll > 75
          )
          unless on (connector) kafka_connect_status{status="paused"}
        for: 2m
        labels: {severity: critical, verdict: stalled}
        annotations:
          summary: "The target of {{ $labels.connector }} takes no writes."

      - alert: CouchflowSinkLagging
        expr: >-
          sum by (connector) (kafka_connect_sink_lag >= 0) > 1000
          unless on (connector) kafka_connect_status{status="paused"}
        for: 15m
        labels: {severity: warning, verdict: catching up}
        annotations:
          summary: "{{ $labels.connector }} is {{ $value | humanize }} records behind its topics."

      - alert: CouchflowWorkerDown
        expr: >-
          up{job="connect"} == 0 or kafka_connect_seconds_since_heartbeat > 60
        for: 2m
        labels: {severity: critical, verdict: unreachable}
        annotations:
          summary: "The worker {{ $labels.instance }} does not answer, or does not reach Kafka."
