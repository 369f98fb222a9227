// SPDX-License-Identifier: Apache-2.0
package io.couchflow.metrics;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes the metrics of one task or transform until it is closed. No failure here stops the data. */
public final class TaskMetrics implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TaskMetrics.class);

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
        Map<String, String> all = new LinkedHashMap<>(task);
        all.putAll(tags);
        try {
            ObjectName bean = new MetricsBean(group, values).register(all);
            publication.removals.add(
                    () -> ManagementFactory.getPlatformMBeanServer().unregisterMBean(bean));
            if (worker != null) {
                for (Metric metric : group.metrics()) {
                    Object name = worker.add(metric, tags, values);
                    publication.removals.add(() -> worker.remove(name));
                }
            }
        } catch (JMException | ReflectiveOperationException e) {
            LOG.warn("Some metrics of type {} are not published.", group.type(), e);
        }
        return publication;
    }

    public synchronized void withdraw(Publication publication) {
        if (!publications.remove(publication)) {
            return;
        }
        for (AutoCloseable removal : publication.removals) {
            try {
                removal.close();
            } catch (Exception e) {
                LOG.debug("The worker has removed a metric already.", e);
            }
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        List.copyOf(publications).forEach(this::withdraw);
    }
}
