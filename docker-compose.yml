# CouchDB to PostgreSQL on one machine: docker compose up. docs/docker.md describes the profiles.
name: couchflow

# Set these in the environment or in a file .env. The worker hands them to the payloads through its config provider.
x-passwords: &passwords
  COUCHFLOW_MASK_KEY: ${COUCHFLOW_MASK_KEY:-}
  COUCHDB_PASSWORD: &couchdb-password ${COUCHDB_PASSWORD:-couchflow}
  POSTGRES_PASSWORD: &postgres-password ${POSTGRES_PASSWORD:-couchflow}
  MYSQL_PASSWORD: &mysql-password ${MYSQL_PASSWORD:-couchflow}
  COUCHBASE_PASSWORD: &couchbase-password ${COUCHBASE_PASSWORD:-couchflow}
  SYNC_GATEWAY_PASSWORD: &sync-gateway-password ${SYNC_GATEWAY_PASSWORD:-couchflow}

x-health: &health {interval: 5s, timeout: 20s, start_period: 3m}
x-healthy: &healthy {condition: service_healthy}
x-done: &done {condition: service_completed_successfully}

x-command: &command
  build: {context: ., target: command}
  volumes: [./config:/config:ro]
  working_dir: /config

x-sample: &sample
  image: curlimages/curl:8.11.1
  entrypoint: [sh, /docker/load-sample.sh]
  volumes: [./docker:/docker:ro]

services:
  kafka:
    image: &kafka apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:9092,CONTROLLER://:9093,HOST://:9094
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,HOST://127.0.0.1:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # A sink that asked first would otherwise get the source's topic made without compaction.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
    ports: [127.0.0.1:9094:9094]
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      <<: *health
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:9092"]
      interval: 15s

  connect: &connect
    build: {context: ., target: worker}
    environment: *passwords
    ports: [127.0.0.1:8083:8083, 127.0.0.1:9404:9404]
    depends_on: {kafka: *healthy}
    healthcheck:
      <<: *health
      test: [CMD, busybox, wget, -qO, /dev/null, "http://127.0.0.1:8083/health"]

  couchdb:
    image: couchdb:3.5.2
    environment:
      COUCHDB_USER: admin
      COUCHDB_PASSWORD: *couchdb-password
    ports: [127.0.0.1:5984:5984]
    volumes: [couchdb:/opt/couchdb/data]
    healthcheck:
      <<: *health
      # The image's build removes curl.
      test: [CMD, bash, -c, 'exec 3<>/dev/tcp/127.0.0.1/5984 && printf "GET /_up HTTP/1.0\r\n\r\n" >&3 && grep -q " 200 " <&3']

  couchdb-sample:
    <<: *sample
    command: ["http://couchdb:5984/shop", admin]
    environment: {PASSWORD: *couchdb-password}
    depends_on: {couchdb: *healthy}

  postgres:
    image: postgres:18.6
    environment: {POSTGRES_PASSWORD: *postgres-password}
    ports: [127.0.0.1:5432:5432]
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      <<: *health
      # Over TCP, because a first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]

  deploy:
    <<: *command
    command: [deploy, --connect, "http://connect:8083", couchdb-source.json, postgresql-sink.json]
    depends_on: {connect: *healthy, couchdb-sample: *done, postgres: *healthy}

  # "docker compose up command" starts it with only what it depends on, and so without Kafka.
  command:
    profiles: [command]
    build: {context: ., target: command}
    command: [--config, /docker/couchflow.properties, --listen, 0.0.0.0]
    restart: on-failure
    environment: {COUCHDB_PASSWORD: *couchdb-password, PGPASSWORD: *postgres-password}
    ports: [127.0.0.1:8084:8084]
    volumes: [./docker:/docker:ro]
    depends_on: {couchdb-sample: *done, postgres: *healthy}
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, 'exec 3<>/dev/tcp/127.0.0.1/8084 && printf "GET /health HTTP/1.0\r\n\r\n" >&3 && head -1 <&3 | grep -q " 200 "']

  documents-topic:
    profiles: [couchdb-sink]
    image: *kafka
    entrypoint: [/opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --create, --if-not-exists, --topic, documents]
    command: [--partitions, "2", --config, cleanup.policy=compact]
    depends_on: {kafka: *healthy}

  deploy-couchdb-sink:
    <<: *command
    profiles: [couchdb-sink]
    command: [deploy, --connect, "http://connect:8083", couchdb-sink.json]
    depends_on: {deploy: *done, documents-topic: *done}

  mysql:
    profiles: [mysql]
    image: mysql:9.7.2
    environment:
      MYSQL_DATABASE: couchflow
      MYSQL_ROOT_PASSWORD: *mysql-password
    ports: [127.0.0.1:3306:3306]
    volumes: [mysql:/var/lib/mysql]
    healthcheck:
      <<: *health
      test: [CMD, mysqladmin, ping, --host, 127.0.0.1]

  # A Connect cluster of its own, because one worker cannot run Debezium's sink for two kinds of database.
  connect-mysql:
    <<: *connect
    profiles: [mysql]
    command:
      - sh
      - -c
      - sed -E 's/^(group.id|.*storage.topic)=.*/&-mysql/' /opt/couchflow/worker.properties > /tmp/worker.properties
        && exec /opt/kafka/bin/connect-distributed.sh /tmp/worker.properties
    ports: [127.0.0.1:8085:8083]

  deploy-mysql:
    <<: *command
    profiles: [mysql]
    command: [deploy, --connect, "http://connect-mysql:8083", mysql-sink.json]
    depends_on: {deploy: *done, connect-mysql: *healthy, mysql: *healthy}

  elasticsearch:
    profiles: [elasticsearch]
    image: elasticsearch:8.19.20
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms512m -Xmx512m
    ports: [127.0.0.1:9200:9200]
    volumes: [elasticsearch:/usr/share/elasticsearch/data]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]

  elasticsearch-template:
    <<: *command
    profiles: [elasticsearch]
    command: [ddl, --apply, --output, "http://elasticsearch:9200"]
    depends_on: {elasticsearch: *healthy}

  deploy-elasticsearch:
    <<: *command
    profiles: [elasticsearch]
    command: [deploy, --connect, "http://connect:8083", elasticsearch-sink.json]
    depends_on: {deploy: *done, elasticsearch-template: *done}

  couchbase:
    profiles: [couchbase]
    image: &couchbase couchbase/server:community-7.6.2
    ports: [127.0.0.1:8091:8091]
    volumes: [couchbase:/opt/couchbase/var]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fso, /dev/null, "http://127.0.0.1:8091/ui/index.html"]

  couchbase-setup:
    profiles: [couchbase]
    image: *couchbase
    entrypoint: [sh, /docker/couchbase-setup.sh]
    environment: {COUCHBASE_PASSWORD: *couchbase-password}
    volumes: [./docker:/docker:ro]
    depends_on: {couchbase: *healthy}

  sync-gateway:
    profiles: [couchbase]
    image: couchbase/sync-gateway:3.2.2-community
    # It exits if the query service is not up yet.
    restart: on-failure
    environment:
      COUCHBASE_PASSWORD: *couchbase-password
      SYNC_GATEWAY_PASSWORD: *sync-gateway-password
    ports: [127.0.0.1:4984:4984]
    volumes: [./docker/sync-gateway.json:/etc/sync_gateway/config.json:ro]
    depends_on: {couchbase-setup: *done}
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'curl -fs -u "couchflow:$$SYNC_GATEWAY_PASSWORD" http://127.0.0.1:4984/mobile/ | grep -q Online']

  sync-gateway-sample:
    <<: *sample
    profiles: [couchbase]
    command: ["http://sync-gateway:4984/mobile", couchflow]
    environment: {PASSWORD: *sync-gateway-password}
    depends_on: {sync-gateway: *healthy}

  deploy-couchbase:
    <<: *command
    profiles: [couchbase]
    command:
      [deploy, --connect, "http://connect:8083", sync-gateway-source.json, couchdb-to-couchbase-source.json, couchdb-to-couchbase-sink.json]
    depends_on: {deploy: *done, sync-gateway-sample: *done}

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    ports: [127.0.0.1:9090:9090]
    volumes: [./monitoring:/etc/prometheus:ro]
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.3.1
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-couchflow}
    ports: [127.0.0.1:3000:3000]
    volumes: [./monitoring/grafana:/etc/grafana/provisioning:ro]
    depends_on: {prometheus: *healthy}
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:3000/api/health"]

volumes:
  kafka:
  couchdb:
  postgres:
  mysql:
  elasticsearch:
  couchbase:
