// SPDX-License-Identifier: Apache-2.0
package io.couchflow.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class TaskMetricsTest {
    private static final MBeanServer JMX = ManagementFactory.getPlatformMBeanServer();

    private static Set<ObjectName> beans() throws JMException {
        return JMX.queryNames(new ObjectName("couchflow:*"), null);
    }

    private static String tag(ObjectName bean, String key) {
        String value = bean.getKeyProperty(key);
        return value.startsWith("\"") ? ObjectName.unquote(value) : value;
    }

    @Property(seed = "1", tries = 200)
    void anyNameIsPublishedAsItIsAndRemovedOnClose(@ForAll("names") String connector, @ForAll("names") String database)
            throws JMException {
        try (TaskMetrics metrics = new TaskMetrics(TaskId.parse("[" + connector + "|task-3] "), null)) {
            metrics.publish(MetricGroup.SOURCE, Map.of("database", database), Metric::attribute);

            ObjectName bean = beans().iterator().next();
            assertThat(List.of(tag(bean, "connector"), tag(bean, "task"), tag(bean, "database")))
                    .containsExactly(connector, "3", database);
            assertThat(JMX.getAttribute(bean, "changes-pending")).isEqualTo("changes-pending");
            assertThat(JMX.getMBeanInfo(bean).getAttributes()).hasSameSizeAs(MetricGroup.SOURCE.metrics());
        }
        assertThat(beans()).isEmpty();
    }

    @Provide
    Arbitrary<String> names() {
        return Arbitraries.strings()
                .withChars("ab ,=:*?\"\\\n/$()+|]é")
                .ofMinLength(1)
                .ofMaxLength(8);
    }

    @Test
    void twoTransformsOfOneTaskKeepTheirOwnMetrics() throws JMException {
        try (TaskMetrics second = TaskMetrics.ofTransform()) {
            try (TaskMetrics first = TaskMetrics.ofTransform()) {
                first.publish(MetricGroup.FLATTEN, Map.of(), metric -> 1);
                second.publish(MetricGroup.FLATTEN, Map.of(), metric -> 2);
                assertThat(beans()).hasSize(2);
            }
            assertThat(beans())
                    .containsExactly(new ObjectName("couchflow:type=flatten,connector=unknown,task=0,copy=2"));
            assertThat(JMX.getAttribute(beans().iterator().next(), "tables")).isEqualTo(2);
        }
    }

    @Test
    void aWorkerWithoutPluginMetricsGetsJmxAndNothingOutlivesTheTask() throws JMException {
        TaskMetrics metrics = TaskMetrics.ofTask(Object.class, new Object());
        metrics.withdraw(metrics.publish(MetricGroup.SOURCE, Map.of("database", "dropped"), metric -> 1));
        metrics.publish(MetricGroup.SOURCE, Map.of("database", "kept"), metric -> 1);
        assertThat(beans()).extracting(bean -> tag(bean, "database")).containsExactly("kept");

        metrics.close();
        metrics.publish(MetricGroup.SOURCE, Map.of("database", "late"), metric -> 1);
        assertThat(beans()).isEmpty();
    }
}
