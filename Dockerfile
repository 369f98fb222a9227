# A Kafka Connect worker with Couchflow's plugins and the stock sinks. docs/docker.md describes the targets.

FROM maven:3.9.16-eclipse-temurin-17-noble AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn -B --strict-checksums -Dquick -Dmaven.test.skip package
WORKDIR /plugins
RUN set -e; for plugin in couchdb-source-connector couchbase-source-connector couchdb-sink-connector couchbase-sink-connector flatten-smt script-smt; do \
      jar xf /source/$plugin/target/couchflow-$plugin-*.zip; \
    done
WORKDIR /command
RUN jar xf /source/cli/target/couchflow-cli-*.zip && mv couchflow-* couchflow && chmod +x couchflow/bin/couchflow

FROM maven:3.9.16-eclipse-temurin-17-noble AS stock
ARG DEBEZIUM=3.6.0.Final
ARG DEBEZIUM_SHA512=7ce615b4b41d029226b03722b0acaee61bc18c5335faa3d4ca23f80d3217f3f9e08f296ad9e17fd08918101d51159480444cf8cc833b0ab1f73ac198a4877dc4
ARG ELASTICSEARCH_SINK=15.1.3
ARG ELASTICSEARCH_SINK_SHA512=4ee44f0e5194437275e5bc0a36d0959807e6669ce6bcc020817d8bdf30ee98782e9b716098425ca8239031f8bb8d2e3332a235721af34fdd63d494d349fa72e1
ARG JMX_EXPORTER=1.0.1
ARG JMX_EXPORTER_SHA512=f81d876e8110cbabd4a9cb3fe1740ec2d896ec4bce5cb5049a2d74c40f43781418cea246f40e6afdfabbdf0e162cb837625f496dedcb76aebbba53b6ae7cacba
ARG CENTRAL=https://repo1.maven.org/maven2
ADD $CENTRAL/io/debezium/debezium-connector-jdbc/$DEBEZIUM/debezium-connector-jdbc-$DEBEZIUM-plugin.tar.gz /jdbc.tar.gz
ADD https://api.hub.confluent.io/api/plugins/confluentinc/kafka-connect-elasticsearch/versions/$ELASTICSEARCH_SINK/archive /elasticsearch.zip
ADD --chmod=644 $CENTRAL/io/prometheus/jmx/jmx_prometheus_javaagent/$JMX_EXPORTER/jmx_prometheus_javaagent-$JMX_EXPORTER.jar /jmx-exporter.jar
RUN printf '%s  %s\n' \
      "$DEBEZIUM_SHA512" /jdbc.tar.gz \
      "$ELASTICSEARCH_SINK_SHA512" /elasticsearch.zip \
      "$JMX_EXPORTER_SHA512" /jmx-exporter.jar \
    | sha512sum --check --strict \
    || { echo 'A download differs from its checksum. With another version, set its _SHA512 argument too.'; exit 1; }
WORKDIR /plugins
RUN tar xzf /jdbc.tar.gz --no-same-owner && jar xf /elasticsearch.zip

FROM eclipse-temurin:17.0.20_8-jre-noble AS command
COPY --from=build /command/couchflow /opt/couchflow
USER nobody
ENTRYPOINT ["/opt/couchflow/bin/couchflow"]

FROM quay.io/strimzi/kafka:1.2.0-kafka-4.3.1 AS strimzi
COPY --from=stock /plugins /opt/kafka/plugins
COPY --from=build /plugins /opt/kafka/plugins

FROM apache/kafka:4.4.0 AS worker
COPY --from=stock /plugins /opt/kafka/plugins
COPY --from=build /plugins /opt/kafka/plugins
COPY --from=stock /jmx-exporter.jar /opt/couchflow/
COPY --chown=appuser docker/start-worker.sh docker/worker.properties monitoring/jmx-exporter.yml /opt/couchflow/
EXPOSE 8083 9404
CMD ["sh", "/opt/couchflow/start-worker.sh"]
