// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.health;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns one look after another into verdicts. It reads no clock and no server. One thread at a time may use it. */
public final class Monitor {
    private static final Problem NOTHING_MEASURED = new Problem(
            Health.UNKNOWN, "There is no connector that can be measured.", "`couchflow deploy` starts a pipeline.");

    private final String origin;
    private final Duration commitInterval;
    private final Map<String, ConnectorMonitor> monitors = new HashMap<>();
    private Map<String, ConnectorSample> samples = Map.of();
    private @Nullable Verdict verdict;

    /**
     * @param origin what is being watched, such as a worker's address
     * @param commitInterval the longest that a connector which keeps up goes without a commit
     */
    public Monitor(String origin, Duration commitInterval) {
        this.origin = origin;
        this.commitInterval = commitInterval;
    }

    /** The time is in milliseconds since 1970. */
    public Status update(long time, List<ConnectorSample> look) {
        return update(time, look, null);
    }

    /** For a look that found nothing out. The connectors stay, with their last known figures. */
    public Status update(long time, Problem problem) {
        List<ConnectorSample> unknown = samples.values().stream()
                .map(last -> new ConnectorSample(
                        last.name(),
                        last.type(),
                        Health.UNKNOWN.name(),
                        List.of(),
                        List.of(new Problem(Health.UNKNOWN, "The worker could not be asked.", "")),
                        last.parts().stream().map(Monitor::unmeasured).toList(),
                        last.sources(),
                        last.commitDelay(),
                        last.stallRemedy()))
                .toList();
        return update(time, unknown, problem);
    }

    private static ConnectorSample.Part unmeasured(ConnectorSample.Part part) {
        Problem kept = Problem.NOT_FOLLOWED.equals(part.problem()) ? Problem.NOT_FOLLOWED : null;
        return new ConnectorSample.Part(part.name(), null, null, null, kept);
    }

    /** Whether only the next commits can tell if all is fine. */
    public static boolean awaitsCommit(Status status) {
        return status.verdict().health() == Health.UNKNOWN
                && status.connectors().stream()
                        .anyMatch(entry -> ConnectorMonitor.AWAITING_COMMIT
                                .cause()
                                .equals(entry.verdict().cause()));
    }

    /** For a connector of the last status. */
    public List<Trend.Point> trend(String connector) {
        return monitorOf(connector).trend.points();
    }

    private Status update(long time, List<ConnectorSample> look, @Nullable Problem problem) {
        samples = Maps.uniqueIndex(look, ConnectorSample::name);
        monitors.keySet().retainAll(samples.keySet());
        List<Status.Entry> entries = look.stream()
                .map(sample -> monitorOf(sample.name()).update(time, sample))
                .toList();
        Verdict worst = entries.stream()
                .filter(this::counts)
                .map(Status.Entry::verdict)
                .reduce(Verdict::orWorse)
                .orElse(Verdict.of(NOTHING_MEASURED, time));
        verdict = (problem == null ? worst : Verdict.of(problem, time)).following(verdict);
        return new Status(
                Status.VERSION,
                time,
                origin,
                problem == null ? null : problem.cause(),
                verdict,
                pipelines(entries),
                entries);
    }

    private boolean counts(Status.Entry entry) {
        return entry.verdict().health() != Health.UNKNOWN
                || !sampleOf(entry).problems().equals(List.of(Problem.FOREIGN));
    }

    /** The worst come first. */
    private List<Status.Pipeline> pipelines(List<Status.Entry> entries) {
        MutableGraph<String> topics = GraphBuilder.undirected().build();
        for (ConnectorSample sample : samples.values()) {
            topics.addNode(sample.name());
            sample.sources().forEach(source -> topics.putEdge(source, sample.name()));
        }
        return entries.stream()
                .map(entry -> Graphs.reachableNodes(topics, entry.name()))
                .distinct()
                .map(names -> pipeline(names, entries))
                .sorted(Comparator.comparing(Status.Pipeline::health).reversed())
                .toList();
    }

    private Status.Pipeline pipeline(Set<String> names, List<Status.Entry> entries) {
        List<Status.Entry> members = entries.stream()
                .filter(entry -> names.contains(entry.name()))
                .sorted(Comparator.comparing(entry -> entry.type().equals("sink")))
                .toList();
        List<@Nullable Long> times = new ArrayList<>();
        for (Status.Entry member : members) {
            Long written = member.currentAsOf();
            times.add(written);
            // A target has what its source had delivered at the time up to which the sink has read.
            for (String source : sampleOf(member).sources()) {
                Trend.Point then =
                        written == null ? null : monitorOf(source).trend.at(written);
                times.add(then == null ? null : then.currentAsOf());
            }
        }
        return new Status.Pipeline(
                List.copyOf(Lists.transform(members, Status.Entry::name)),
                Collections.max(
                        Lists.transform(members, entry -> entry.verdict().health())),
                earliest(times));
    }

    /** Null unless all are known. */
    static @Nullable Long earliest(List<@Nullable Long> times) {
        return times.stream().anyMatch(Objects::isNull)
                ? null
                : times.stream().min(Comparator.naturalOrder()).orElse(null);
    }

    private ConnectorSample sampleOf(Status.Entry entry) {
        return requireNonNull(samples.get(entry.name()));
    }

    private ConnectorMonitor monitorOf(String connector) {
        return monitors.computeIfAbsent(connector, name -> new ConnectorMonitor(commitInterval));
    }
}
