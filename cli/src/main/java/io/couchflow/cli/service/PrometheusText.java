// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.service;

import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import io.couchflow.copy.CopyMetrics;
import io.couchflow.metrics.Metric;
import io.couchflow.metrics.MetricGroup;
import java.util.Map;
import java.util.function.Function;

/** A copy's metrics under the names that monitoring/jmx-exporter.yml gives to those of a source and its sink. */
final class PrometheusText {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4";

    private static final Escaper LABEL = Escapers.builder()
            .addEscape('\\', "\\\\")
            .addEscape('"', "\\\"")
            .addEscape('\n', "\\n")
            .build();

    private final StringBuilder text = new StringBuilder();
    private final String task;
    private String family = "";

    private PrometheusText(String connector) {
        task = label("connector", connector) + "," + label("task", "0");
    }

    static String of(String connector, CopyMetrics copy) {
        PrometheusText page = new PrometheusText(connector);
        for (MetricGroup group : MetricGroup.values()) {
            page.addPlugins(group, copy.of(group));
        }
        page.addWorkers(copy);
        return page.text.toString();
    }

    private void addPlugins(MetricGroup group, Map<String, Function<Metric, Object>> databases) {
        for (Metric metric : group.metrics()) {
            String name = ("couchflow_" + group.type() + "_" + metric.attribute()).replace('-', '_');
            databases.forEach((database, values) -> {
                if (values.apply(metric) instanceof Number value) {
                    add(name, database.isEmpty() ? "" : label("database", database), value);
                }
            });
        }
    }

    /** The dashboard and the alerts ask a worker for these. */
    private void addWorkers(CopyMetrics copy) {
        Map<String, Function<Metric, Object>> databases = copy.of(MetricGroup.SOURCE);
        add("kafka_connect_status", label("status", "running"), 1);
        add("kafka_connect_sink_seconds_since_poll", "", copy.secondsSincePoll());
        databases.forEach((database, values) ->
                add("kafka_connect_sink_records_total", label("topic", database), values.apply(Metric.RECORDS_TOTAL)));
        databases.forEach((database, values) ->
                add("kafka_connect_sink_lag", label("topic", database), values.apply(Metric.CHANGES_PENDING)));
    }

    private void add(String name, String label, Object value) {
        if (!name.equals(family)) {
            family = name;
            text.append("# TYPE " + name + (name.endsWith("_total") ? " counter\n" : " gauge\n"));
        }
        text.append(name + "{" + task + (label.isEmpty() ? "" : "," + label) + "} " + value + "\n");
    }

    private static String label(String name, String value) {
        return name + "=\"" + LABEL.escape(value) + "\"";
    }
}
