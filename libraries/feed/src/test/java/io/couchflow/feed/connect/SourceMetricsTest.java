// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.metrics.TaskMetrics;
import java.lang.management.ManagementFactory;
import java.util.List;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class SourceMetricsTest {
    private static final MBeanServer JMX = ManagementFactory.getPlatformMBeanServer();

    @Test
    void aDroppedDatabaseLosesItsMetricsUntilItReturns() throws JMException {
        ObjectName bean = new ObjectName("couchflow:type=source,connector=unknown,task=0,database=dropped");
        ChangePage page = new ChangePage(
                "dropped", Position.of("0"), Position.of("1"), List.of(new Change("a", null, null, null)), true, 0);
        try (SourceMetrics metrics = new SourceMetrics(TaskMetrics.ofTask(Object.class, this))) {
            metrics.following("dropped", null);
            metrics.read(page);
            metrics.dropped("dropped");
            assertThat(JMX.isRegistered(bean)).isFalse();

            metrics.handedOver(page, 1);
            metrics.following("dropped", page.to());
            assertThat(JMX.getAttribute(bean, "deletes-total")).isEqualTo(1L);
        }
        assertThat(JMX.isRegistered(bean)).isFalse();
    }
}
