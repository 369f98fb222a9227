// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.metrics.TaskId;
import io.couchflow.tables.catalog.CatalogRetry;
import java.lang.management.ManagementFactory;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerDelegate;
import javax.management.MBeanServerNotification;
import javax.management.Notification;
import javax.management.NotificationListener;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Waits out an outage of the catalog for as long as the transform's task lives.
 *
 * <p>Connect neither tells nor interrupts a transform when its task must stop. After its graceful shutdown timeout it
 * abandons the thread and removes the task's metrics, which is the only signal that a plugin can see. A thread that
 * missed it would wake after the outage, and write old records over those of its successor.
 */
final class CatalogWait implements CatalogRetry, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FlattenDocument.class);
    private static final MBeanServer BEANS = ManagementFactory.getPlatformMBeanServer();

    private final TaskId task;
    private final NotificationListener listener = (notification, unused) -> notice(notification);
    private final CatalogRetry retry;

    private @Nullable Thread waiting;
    private boolean stopped;

    /** On a worker without JMX metrics that signal never comes, so there an outage fails the task. */
    CatalogWait(TaskId task) {
        this.task = task;
        try {
            BEANS.addNotificationListener(MBeanServerDelegate.DELEGATE_NAME, listener, null, null);
            boolean watched =
                    BEANS.queryNames(new ObjectName("kafka.connect:type=connector-task-metrics,*"), null).stream()
                            .anyMatch(this::isOfTask);
            this.retry = watched ? CatalogRetry.upTo(ChronoUnit.FOREVER.getDuration(), LOG::warn) : NONE;
        } catch (JMException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public <T> T run(Supplier<T> call) {
        setWaiting(Thread.currentThread());
        try {
            return retry.run(call);
        } finally {
            setWaiting(null);
        }
    }

    private synchronized void setWaiting(@Nullable Thread thread) {
        waiting = thread;
        if (stopped) {
            waiting = null;
            // The worker closes the task's clients on this thread, which an interrupt would cut short.
            Thread.interrupted();
            throw new TaskFailure("The task was stopped while it waited for the catalog.", null);
        }
    }

    private void notice(Notification notification) {
        if (notification instanceof MBeanServerNotification change
                && change.getType().equals(MBeanServerNotification.UNREGISTRATION_NOTIFICATION)
                && isOfTask(change.getMBeanName())) {
            stop();
        }
    }

    private synchronized void stop() {
        stopped = true;
        if (waiting != null) {
            waiting.interrupt();
        }
    }

    private boolean isOfTask(ObjectName bean) {
        return "connector-task-metrics".equals(bean.getKeyProperty("type"))
                && task.task().equals(bean.getKeyProperty("task"))
                && List.of(task.connector(), ObjectName.quote(task.connector()))
                        .contains(String.valueOf(bean.getKeyProperty("connector")));
    }

    @Override
    public void close() {
        try {
            BEANS.removeNotificationListener(MBeanServerDelegate.DELEGATE_NAME, listener);
        } catch (JMException e) {
            throw new IllegalStateException(e);
        }
    }
}
