// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.couchflow.cli.console.Console;
import io.couchflow.errors.CouchflowException;
import io.couchflow.json.Json;
import io.couchflow.retry.RetryPolicy;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Brings a worker's connectors to the state of some payloads: present, with those settings, and running. */
public final class Deployer {
    private static final Duration PAUSE = Duration.ofMillis(200);
    /** A task is reported as running before its first request. So a state counts once it has held this long. */
    private static final Duration SETTLED = Duration.ofSeconds(2);
    /** One that had failed may well fail again, and a source looks for 3 s before it gives up on a restored database. */
    private static final Duration SETTLED_AFTER_FAILURE = Duration.ofSeconds(5);

    private static final Pattern ABOUT_A_LOGIN =
            Pattern.compile("(?i)password|login|authenticat|unauthori|access denied");

    private final ConnectClient worker;
    private final Duration timeout;
    private final PrintWriter out;
    private final List<Secrets> secrets = new ArrayList<>();
    private Duration settled = SETTLED;

    /** @param timeout how long each wait may take */
    public Deployer(ConnectClient worker, Duration timeout, PrintWriter out) {
        this.worker = worker;
        this.timeout = timeout;
        this.out = out;
    }

    /** Returns a line for each failure. Changes nothing unless the worker accepts every payload. */
    public List<String> deploy(List<Payload> payloads) {
        payloads.forEach(payload -> secrets.add(new Secrets(payload.config())));
        try {
            return attempt(payloads).stream().map(this::shown).toList();
        } catch (CouchflowException e) {
            return List.of(shown(String.valueOf(e.getMessage())));
        }
    }

    private String shown(String message) {
        String hidden = message;
        for (Secrets some : secrets) {
            hidden = some.hide(hidden);
        }
        return hidden;
    }

    private List<String> attempt(List<Payload> payloads) {
        retrying(worker::greet);
        List<String> problems = problems(payloads);
        if (problems.isEmpty()) {
            problems = DeployConflicts.find(payloads, retrying(worker::list));
        }
        if (!problems.isEmpty()) {
            return Stream.concat(problems.stream(), Stream.of("Nothing was deployed."))
                    .toList();
        }
        List<Payload> changed = payloads.stream().filter(this::apply).toList();
        return changed.isEmpty() ? List.of() : awaitRunning(changed);
    }

    /** A line for each setting that the worker refuses. */
    public List<String> problems(List<Payload> payloads) {
        return payloads.stream().flatMap(this::problems).toList();
    }

    private Stream<String> problems(Payload payload) {

        return retrying(() -> worker.validate(payload.namedConfig())).entrySet().stream()
                .map(problem -> explain(
                        payload,
                        "is refused at " + problem.getKey(),
                        new Secrets(payload.config()).hide(problem.getValue())));
    }

    /** Says whether there was anything to do. */
    private boolean apply(Payload payload) {
        String name = payload.name();
        Optional<Connector> before = retrying(() -> worker.connector(name));
        boolean same = before.isPresent() && before.get().config().equals(payload.namedConfig());
        if (same && before.get().isRunning()) {
            report(name, "unchanged, and running");
            return false;
        }
        retrying(() -> worker.configure(name, payload.namedConfig()));
        if (before.flatMap(Connector::failure).isPresent()) {
            settled = SETTLED_AFTER_FAILURE;
        }
        if (before.isPresent()) {
            // A status does not say which settings it belongs to. With the old tasks gone, it is about the new ones.
            stop(payload);
            retrying(() -> worker.command(name, "resume"));
        }
        report(name, before.isEmpty() ? "created" : same ? "restarted" : "updated");
        return true;
    }

    /** Returns once the connector has no tasks. */
    public void stop(Payload payload) {
        retrying(() -> worker.command(payload.name(), "stop"));
        await(
                List.of(payload),
                now -> now.tasks().isEmpty() && now.connector().state().matches("STOPPED|FAILED"),
                Duration.ZERO);
    }

    public Connector current(Payload payload) {
        return retrying(() -> worker.connector(payload.name()))
                .orElseThrow(() -> new CouchflowException(Json.quote(payload.name()) + " has been deleted."));
    }

    private List<String> awaitRunning(List<Payload> payloads) {
        List<Connector> states =
                await(payloads, now -> isAtWork(now) || now.failure().isPresent(), settled);
        List<String> failures = new ArrayList<>();
        for (int i = 0; i < payloads.size(); i++) {
            Payload payload = payloads.get(i);
            int tasks = states.get(i).tasks().size();
            states.get(i)
                    .failure()
                    .ifPresentOrElse(
                            cause -> failures.add(explain(payload, "failed", cause)),
                            () -> report(payload.name(), "running, with " + Console.count(tasks, "task")));
        }
        return failures;
    }

    private boolean isAtWork(Connector connector) {
        return connector.isRunning()
                && !(Connector.isOurSource(connector.config())
                        && retrying(() -> worker.isStoringItsStart(connector.name())));
    }

    private List<Connector> await(List<Payload> payloads, Predicate<Connector> wanted, Duration hold) {
        Stopwatch waited = Stopwatch.createStarted();
        Stopwatch held = Stopwatch.createStarted();
        while (true) {
            List<Connector> now = payloads.stream().map(this::current).toList();
            List<Connector> late = now.stream().filter(wanted.negate()).toList();
            if (late.isEmpty() && held.elapsed().compareTo(hold) >= 0) {
                return now;
            } else if (!late.isEmpty() && waited.elapsed().compareTo(timeout) > 0) {
                throw new CouchflowException("Gave up after --timeout, with these states of connector and tasks: "
                        + Json.quote(late.toString()) + ". The worker's log may say why.");
            } else if (!late.isEmpty()) {
                held.reset().start();
            }
            Uninterruptibles.sleepUninterruptibly(PAUSE);
        }
    }

    /** Repeats a request while the worker is away or rebalances. */
    public <T> T retrying(Supplier<T> request) {
        RetryPolicy retry = new RetryPolicy(timeout, line -> out.println(shown("Waiting for the worker. " + line)))
                .withDelaysMs(PAUSE.toMillis(), 1000)
                .withQuietPeriod(SETTLED)
                .timedFromNow();
        return ConnectClient.once(() -> retry.get(request));
    }

    /** A worker that cannot resolve a reference uses the reference itself as the password. */
    private static String explain(Payload payload, String event, String cause) {
        String hint =
                ABOUT_A_LOGIN.matcher(cause).find() && !payload.references().isEmpty()
                        ? " Check that the worker can resolve " + String.join(" and ", payload.references()) + "."
                        : "";
        return Json.quote(payload.name()) + " " + event + ": " + cause.replaceFirst("\\.?$", ".") + hint;
    }

    private void report(String name, String event) {
        out.println(Console.printable(name) + ": " + event);
    }
}
