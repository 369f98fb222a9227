// SPDX-License-Identifier: Apache-2.0
package io.couchflow.metrics;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Metrics;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes the metrics of one task or transform until it is closed. No failure here stops the data. */
public final class TaskMetrics implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TaskMetrics.class);

    /** Publishes as the worker does, so a connector has the same name in Kafka's MBeans and in ours. */
    private static final Metrics JMX = new Metrics();

    static {
        List.copyOf(JMX.metrics().keySet()).forEach(JMX::removeMetric);
        JmxReporter reporter = new JmxReporter();
        reporter.contextChange(new KafkaMetricsContext("couchflow"));
        JMX.addReporter(reporter);
    }

    /** One group's metrics, which can be withdrawn before the others. */
    public static final class Publication {
        private final List<AutoCloseable> removals = new ArrayList<>();
    }

    private final Map<String, String> task = new LinkedHashMap<>();
    private final @Nullable WorkerMetrics worker;
    private final Set<Publication> publications = new HashSet<>();
    private boolean closed;

    TaskMetrics(TaskId id, @Nullable WorkerMetrics worker) {
        task.put("connector", id.connector());
        task.put("task", id.task());
        this.worker = worker;
    }

    /** Call it on the task's thread. */
    public static <C> TaskMetrics ofTask(Class<C> contextType, C context) {
        return new TaskMetrics(TaskId.current(), WorkerMetrics.of(contextType, context));
    }

    /** Call it on the task's thread. It has JMX only: a transform that asks for more does not load before Kafka 4.1. */
    public static TaskMetrics ofTransform() {
        return new TaskMetrics(TaskId.current(), null);
    }

    /** The function gives each of the group's metrics, on any thread. */
    public synchronized Publication publish(
            MetricGroup group, Map<String, String> tags, Function<Metric, Object> values) {
        Publication publication = new Publication();
        if (closed) {
            return publication;
        }
        publications.add(publication);
        try {
            synchronized (JMX) {
                Map<String, String> all = freeTags(group, tags);
                for (Metric metric : group.metrics()) {
                    Gauge<Object> gauge = (config, now) -> values.apply(metric);
                    MetricName name = metric.name(group, all);
                    JMX.addMetric(name, gauge);
                    publication.removals.add(() -> JMX.removeMetric(name));
                    if (worker != null) {
                        publication.removals.add(worker.add(metric.name(group, tags), gauge));
                    }
                }
            }
        } catch (KafkaException | ReflectiveOperationException e) {
            LOG.warn("Some metrics of type {} are not published.", group.type(), e);
        }
        return publication;
    }

    public synchronized void withdraw(Publication publication) {
        if (!publications.remove(publication)) {
            return;
        }
        synchronized (JMX) {
            for (AutoCloseable removal : publication.removals) {
                try {
                    removal.close();
                } catch (Exception e) {
                    LOG.debug("The worker has removed a metric already.", e);
                }
            }
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        List.copyOf(publications).forEach(this::withdraw);
    }

    /** A name that is taken, by a second transform in a chain or by a task that is slow to stop, gets a number. */
    private Map<String, String> freeTags(MetricGroup group, Map<String, String> tags) {
        Map<String, String> all = new LinkedHashMap<>(task);
        all.putAll(tags);
        for (int copy = 2; JMX.metric(group.metrics().get(0).name(group, all)) != null; copy++) {
            all.put("copy", String.valueOf(copy));
        }
        return all;
    }
}
