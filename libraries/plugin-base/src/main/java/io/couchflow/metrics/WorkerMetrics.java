// SPDX-License-Identifier: Apache-2.0
package io.couchflow.metrics;

import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.MetricValueProvider;
import org.jspecify.annotations.Nullable;

/** The worker's own registry (KIP-877), by reflection, because workers before Kafka 4.1 lack its interface. */
record WorkerMetrics(Class<?> type, Object registry) {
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

    /** Returns what removes the metric. The worker adds the connector and the task to the tags. */
    AutoCloseable add(MetricName metric, Gauge<Object> gauge) throws ReflectiveOperationException {
        Object name = type.getMethod("metricName", String.class, String.class, LinkedHashMap.class)
                .invoke(registry, metric.name(), metric.description(), new LinkedHashMap<>(metric.tags()));
        type.getMethod("addMetric", MetricName.class, MetricValueProvider.class).invoke(registry, name, gauge);
        return () -> type.getMethod("removeMetric", MetricName.class).invoke(registry, name);
    }
}
