// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/**
 * Allows only what MSK Serverless, Confluent Cloud and IBM Event Streams all allow. Of the settings that Event Streams
 * takes, MSK Serverless takes these three.
 */
public final class ManagedTopicPolicy implements CreateTopicPolicy {
    private static final long HOUR = Duration.ofHours(1).toMillis();

    @Override
    public void validate(RequestMetadata topic) {
        if (topic.topic().startsWith("__")) {
            // The broker's own, such as the one for consumers' offsets.
            return;
        }
        topic.configs().forEach((name, value) -> {
            boolean allowed = switch (name) {
                case "cleanup.policy" -> true;
                case "retention.ms" -> isWithin(value, HOUR, 720 * HOUR) && Long.parseLong(value) % HOUR == 0;
                case "retention.bytes" -> isWithin(value, 100 << 10, 1 << 30);
                default -> false;
            };
            if (!allowed) {
                throw new PolicyViolationException(name + "=" + value + " is not allowed.");
            }
        });
    }

    private static boolean isWithin(String value, long least, long most) {
        return Long.parseLong(value) >= least && Long.parseLong(value) <= most;
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
