#!/bin/sh
# Gives the JMX exporter to the worker alone. In the image's KAFKA_OPTS, every kafka-*.sh run in the container would
# load it too, find its port taken, and exit.
case "$KAFKA_OPTS" in
  *jmx-exporter.jar*) ;;
  *) export KAFKA_OPTS="$KAFKA_OPTS -javaagent:/opt/couchflow/jmx-exporter.jar=9404:/opt/couchflow/jmx-exporter.yml" ;;
esac
exec /opt/kafka/bin/connect-distributed.sh /opt/couchflow/worker.properties
