// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import com.google.common.collect.Sets;
import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.connect.Connector;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.health.ConnectorSample;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Problem;
import io.couchflow.feed.health.Status;
import io.couchflow.feed.lag.LagResponse;
import io.couchflow.settings.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Samples one connector of a cluster. */
final class ConnectorProbe {
    private final ConnectClient worker;
    private final LagCollector lags;
    private final CommittedOffsets offsets;
    /** As of the last whole answer: what the connector reads, and what only has an offset left. */
    private Set<String> followed = Set.of();

    private Set<String> abandoned = Set.of();

    ConnectorProbe(ConnectClient worker, LagCollector lags, Duration commitInterval) {
        this.worker = worker;
        this.lags = lags;
        this.offsets = new CommittedOffsets(worker, commitInterval);
    }

    ConnectorSample poll(long time, Connector connector, List<Connector> all) {
        offsets.readIfDue(time, connector);
        LagResponse answer = lags.of(connector, offsets.positions(), all);
        offsets.takeFrom(time, answer);
        Set<String> answered = Sets.union(answer.lags().keySet(), answer.gone().keySet());
        if (answer.problem() == null) {
            followed = Set.copyOf(answered);
            abandoned = Set.copyOf(Sets.difference(offsets.positions().keySet(), answered));
        }
        Diagnosis diagnosis = new Diagnosis(connector, worker.toString());
        List<Problem> problems =
                new ArrayList<>(diagnosis.ofStates(answer.gone().keySet()));
        String unreadable = offsets.failure();
        if (unreadable != null) {
            problems.add(diagnosis.ofUnreadableOffsets(unreadable));
        }
        if (answer.problem() != null) {
            problems.add(diagnosis.ofAnswer(answer.problem()));
        }
        Set<String> names = new TreeSet<>(answered);
        names.addAll(followed);
        names.addAll(offsets.positions().keySet());
        return new ConnectorSample(
                connector.name(),
                connector.type(),
                connector.failure().isPresent()
                        ? Health.FAILED.name()
                        : connector.connector().state(),
                connector.tasks().stream()
                        .map(task -> new Status.Task(task.state(), task.worker()))
                        .toList(),
                problems,
                names.stream().map(name -> part(name, answer, diagnosis)).toList(),
                all.stream()
                        .filter(source -> source.feeds(connector))
                        .map(Connector::name)
                        .toList(),
                offsets.age(time).plus(heartbeatInterval(connector)),
                diagnosis.stallRemedy());
    }

    private ConnectorSample.Part part(String name, LagResponse answer, Diagnosis diagnosis) {
        Position position = offsets.positions().get(name);
        Lag lag = answer.lags().get(name);
        Problem problem = problemOf(name, position, answer, diagnosis);
        if (offsets.failure() != null) {
            return new ConnectorSample.Part(name, null, null, null, problem);
        }
        Long number = Problem.FOREIGN.equals(answer.problem())
                ? null
                : Long.valueOf(position == null ? 0 : position.number());
        return new ConnectorSample.Part(name, position == null ? null : position.seq(), number, lag, problem);
    }

    private @Nullable Problem problemOf(
            String name, @Nullable Position position, LagResponse answer, Diagnosis diagnosis) {
        String gone = answer.gone().get(name);
        if (gone != null) {
            return diagnosis.ofGone(name, gone);
        }
        if (abandoned.contains(name)) {
            return Problem.NOT_FOLLOWED;
        }
        return position == null ? null : Problem.ofMarks(position, answer.lags().get(name));
    }

    /** A position that moved without output waits for a heartbeat, and only then for a commit. */
    private static Duration heartbeatInterval(Connector connector) {
        if (!Connector.isOurSource(connector.config())) {
            return Duration.ZERO;
        }
        try {
            return Durations.parse(connector.config().getOrDefault(FeedSettings.HEARTBEAT_INTERVAL, ""));
        } catch (IllegalArgumentException unsetOrReference) {
            return Durations.parse(FeedSettings.DEFAULT_HEARTBEAT_INTERVAL);
        }
    }
}
