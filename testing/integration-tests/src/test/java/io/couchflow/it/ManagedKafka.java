// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import com.google.common.base.Suppliers;
import io.couchflow.testkit.Kafka;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A second broker, set up as a managed service is: with a policy for topics, and with ACLs. No worker depends on it. */
final class ManagedKafka {
    private static final Supplier<Kafka> SHARED = Suppliers.memoize(() -> Kafka.start(
            Map.of(
                    "create.topic.policy.class.name", ManagedTopicPolicy.class.getName(),
                    "auto.create.topics.enable", "false",
                    "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                    "allow.everyone.if.no.acl.found", "true",
                    // A killed broker may register again only once its session has lapsed.
                    "broker.session.timeout.ms", "3000",
                    "broker.heartbeat.interval.ms", "500"),
            List.of(Path.of("target/test-classes").toAbsolutePath())));

    private ManagedKafka() {}

    /** One for the whole JVM. Do not close it. */
    static Kafka shared() {
        return SHARED.get();
    }
}
