// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.health;

import static java.util.stream.Collectors.toSet;

import io.couchflow.feed.Lag;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides how one connector and each of its parts is doing. */
final class ConnectorMonitor {
    /** Changes wait, and it is too early to tell whether they are being worked off. */
    static final Problem AWAITING_COMMIT =
            new Problem(Health.UNKNOWN, "Changes are waiting. The next commit will show whether they move.", "");

    private static final Problem NOTHING_TO_READ =
            new Problem(Health.UNKNOWN, "It has no database or partition to read.", "Check what its settings select.");

    final Trend trend = new Trend();
    private final long commitMs;
    private final Map<String, PartMonitor> parts = new HashMap<>();
    /** When a backlog last shrank. Parts take turns, so this speaks for all that wait. */
    private long progressTime = Long.MIN_VALUE;

    private Status.@Nullable Measurement measured;
    private @Nullable Verdict verdict;

    ConnectorMonitor(Duration commitInterval) {
        commitMs = commitInterval.toMillis();
    }

    Status.Entry update(long time, ConnectorSample sample) {
        Verdict shared = sample.problems().stream()
                .map(problem -> Verdict.of(problem, time))
                .reduce(Verdict.of(Health.UP_TO_DATE, time), Verdict::orWorse);
        boolean paused = shared.health() != Health.FAILED
                && sample.problems().stream().anyMatch(problem -> problem.health() == Health.PAUSED);
        boolean excused = paused || shared.health().compareTo(Health.UNREACHABLE) >= 0;
        parts.keySet()
                .retainAll(
                        sample.parts().stream().map(ConnectorSample.Part::name).collect(toSet()));
        for (ConnectorSample.Part part : sample.parts()) {
            if (monitorOf(part).observe(time, part, excused || explainsWaiting(part.problem()))) {
                progressTime = time;
            }
        }
        Verdict whole = paused ? pause(time, sample) : shared;
        List<Status.Offset> offsets = new ArrayList<>();
        List<Status.Offset> followed = new ArrayList<>();
        for (ConnectorSample.Part part : sample.parts()) {
            if (Problem.NOT_FOLLOWED.equals(part.problem())) {
                offsets.add(monitorOf(part).report(part, Verdict.of(Problem.NOT_FOLLOWED, time)));
                continue;
            }
            Verdict inherited = Verdict.of(whole.health(), time);
            Status.Offset offset =
                    monitorOf(part).report(part, paused ? inherited : inherited.orWorse(judge(time, sample, part)));
            offsets.add(offset);
            followed.add(offset);
        }
        if (followed.isEmpty() && sample.problems().isEmpty()) {
            whole = Verdict.of(NOTHING_TO_READ, time);
        }
        verdict = followed.stream()
                .map(Status.Offset::verdict)
                .reduce(whole, Verdict::orWorse)
                .following(verdict);
        return entry(time, sample, verdict, followed, offsets);
    }

    /** Nothing that is paused is expected to reach its servers, or to commit. */
    private static Verdict pause(long time, ConnectorSample sample) {
        return Verdict.of(problems(sample, Health.PAUSED).findFirst().orElseThrow(), time);
    }

    private Verdict judge(long time, ConnectorSample sample, ConnectorSample.Part part) {
        Verdict flow = judgeFlow(time, sample, part);
        return part.problem() == null ? flow : Verdict.of(part.problem(), time).orWorse(flow);
    }

    /** A copy that is in doubt, or is being reloaded, still follows its feed. */
    private static boolean explainsWaiting(@Nullable Problem problem) {
        return problem != null && problem.health() != Health.IN_DOUBT && problem.health() != Health.CATCHING_UP;
    }

    private Verdict judgeFlow(long time, ConnectorSample sample, ConnectorSample.Part part) {
        if (part.lag() == null) {
            return Verdict.of(Health.UNKNOWN, time);
        }
        long delay = sample.commitDelay().toMillis();
        long overdue = time - commitMs - commitMs / 4 - delay;
        Long waiting = monitorOf(part).waitingSince();
        if (waiting != null && Math.max(waiting, progressTime) < overdue) {
            String cause = "Changes are waiting, and no offset is being committed.";
            return Verdict.of(
                    new Problem(Health.STALLED, cause, sample.stallRemedy()), Math.max(waiting, progressTime));
        }
        // A commit can miss what the look before it saw, so a connector that keeps up may be nearly two behind.
        boolean commits = monitorOf(part).commitTime() >= overdue;
        Long current = monitorOf(part).currentAsOf();
        if (current != null && current >= (commits ? time - 2 * commitMs - delay : overdue)) {
            return Verdict.of(Health.UP_TO_DATE, time);
        }
        return commits || progressTime >= overdue
                ? Verdict.of(Health.CATCHING_UP, time)
                : Verdict.of(AWAITING_COMMIT, time);
    }

    private Status.Entry entry(
            long time,
            ConnectorSample sample,
            Verdict judged,
            List<Status.Offset> followed,
            List<Status.Offset> offsets) {
        List<Lag> lags = sample.parts().stream()
                .map(ConnectorSample.Part::lag)
                .filter(Objects::nonNull)
                .toList();
        Long behind =
                lags.isEmpty() ? null : lags.stream().mapToLong(Lag::count).sum();
        boolean incomplete = lags.size() < followed.size();
        boolean atLeast = behind != null && (incomplete || lags.stream().anyMatch(Lag::atLeast));
        if (behind != null) {
            measured = new Status.Measurement(time, behind, atLeast);
        }
        List<@Nullable Long> times = new ArrayList<>();
        followed.forEach(offset -> times.add(offset.currentAsOf()));
        Long currentAsOf = Monitor.earliest(times);
        return new Status.Entry(
                sample.name(),
                sample.type(),
                sample.state(),
                judged,
                sample.tasks(),
                problems(sample, Health.FAILED).map(Problem::cause).distinct().toList(),
                behind,
                atLeast,
                measured,
                trend.add(time, behind, currentAsOf, sample.parts()),
                behind == null || incomplete ? whyNotMeasured(sample) : null,
                currentAsOf,
                offsets);
    }

    private static @Nullable String whyNotMeasured(ConnectorSample sample) {
        return Stream.of(
                        problems(sample, Health.UNREACHABLE),
                        problems(sample, Health.UNKNOWN),
                        sample.parts().stream()
                                .filter(part -> part.lag() == null)
                                .map(ConnectorSample.Part::problem)
                                .filter(Objects::nonNull))
                .flatMap(problems -> problems)
                .map(Problem::cause)
                .findFirst()
                .orElse(null);
    }

    private static Stream<Problem> problems(ConnectorSample sample, Health health) {
        return sample.problems().stream().filter(problem -> problem.health() == health);
    }

    private PartMonitor monitorOf(ConnectorSample.Part part) {
        return parts.computeIfAbsent(part.name(), name -> new PartMonitor());
    }
}
