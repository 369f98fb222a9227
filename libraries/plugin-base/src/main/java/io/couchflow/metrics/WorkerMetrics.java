// SPDX-License-Identifier: Apache-2.0
package io.couchflow.metrics;

import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.MetricValueProvider;
import org.jspecify.annotations.Nullable;

/** The worker's own registry (KIP-877), by reflection, because workers before Kafka 4.1 lack its interface. */
final class WorkerMetrics {
    private final Object registry;
    private final Method metricName;
    private final Method addMetric;
    private final Method removeMetric;

    private WorkerMetrics(Class<?> type, Object registry) throws NoSuchMethodException {
        this.registry = registry;
        this.metricName = type.getMethod("metricName", String.class, String.class, LinkedHashMap.class);
        this.addMetric = type.getMethod("addMetric", MetricName.class, MetricValueProvider.class);
        this.removeMetric = type.getMethod("removeMetric", MetricName.class);
    }

    /** Null if the worker has none. The type is the context's interface, since its class need not be public. */
    static <C> @Nullable WorkerMetrics of(Class<C> type, C context) {
        try {
            Method pluginMetrics = type.getMethod("pluginMetrics");
            Object registry = pluginMetrics.invoke(context);
            return registry == null ? null : new WorkerMetrics(pluginMetrics.getReturnType(), registry);
        } catch (ReflectiveOperationException olderWorker) {
            return null;
        }
    }

    /** The worker adds the connector and the task to the tags. */
    Object add(Metric metric, Map<String, String> tags, Function<Metric, Object> values)
            throws ReflectiveOperationException {
        Object name = metricName.invoke(registry, metric.attribute(), metric.description(), new LinkedHashMap<>(tags));
        Gauge<Object> gauge = (config, now) -> values.apply(metric);
        addMetric.invoke(registry, name, gauge);
        return name;
    }

    void remove(Object name) throws ReflectiveOperationException {
        removeMetric.invoke(registry, name);
    }
}
