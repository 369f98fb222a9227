// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static io.couchflow.copy.Destination.forShell;

import com.google.common.net.UrlEscapers;
import io.couchflow.cli.connect.Connector;
import io.couchflow.cli.connect.Secrets;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Problem;
import io.couchflow.feed.lag.SourceLags;
import io.couchflow.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Words what is wrong with a connector on a cluster: the cause with its host, and the step that mends it. */
final class Diagnosis {
    private static final List<String> ADDRESS_SETTINGS =
            List.of("couchdb.url", "syncgateway.url", "couchbase.connection.string", "connection.url");
    /** An address with an {@code @} in its path does not match, since its password may hold a slash. */
    private static final Pattern HOST =
            Pattern.compile("(?:[\\w:+*]+://)?(?:[^/?;]*@)?([\\w.:,*\\[\\]-]+)(?:/[^@?;]*)?(?:[?;].*)?");

    private static final Pattern NO_CONNECTION = Pattern.compile(
            "(?i)connection (refused|reset|timed out|has been closed|is closed)|terminating connection|cannot connect|link failure|broken pipe|unknownhost|no route");

    private final Connector connector;
    private final String worker;
    private final Secrets secrets;

    Diagnosis(Connector connector, String worker) {
        this.connector = connector;
        this.worker = worker;
        this.secrets = new Secrets(connector.config());
    }

    /** @param gone the databases that are missing or were recreated */
    List<Problem> ofStates(Set<String> gone) {
        List<Problem> problems = new ArrayList<>();
        connector
                .parts()
                .filter(Connector.Part::isFailed)
                .map(part -> ofFailure(part, gone))
                .forEach(problems::add);
        String state = connector.connector().state();
        if (state.equals("PAUSED") || state.equals("STOPPED")) {
            String cause = state.equals("PAUSED") ? "It was paused." : "It was stopped.";
            problems.add(new Problem(Health.PAUSED, cause, "Resume it: " + request("PUT", "resume")));
        } else if (problems.isEmpty() && !connector.isRunning()) {
            problems.add(new Problem(
                    Health.UNKNOWN,
                    "Not all of its tasks are running: they are starting, or their worker has left.",
                    "Start that worker again. Otherwise the others take over after scheduled.rebalance.max.delay.ms."));
        }
        return problems;
    }

    private Problem ofFailure(Connector.Part part, Set<String> gone) {
        String cause = secrets.hide(part.cause());
        String restart = "restart it: " + request("POST", "restart?includeTasks=true&onlyFailed=true");
        for (String database : gone) {
            if (cause.contains(Json.quote(database))) {
                return new Problem(
                        Health.FAILED,
                        withServer(cause),
                        "Restore the database, and restart the failed task. " + reload(database));
            }
        }
        if (NO_CONNECTION.matcher(cause).find()) {
            return new Problem(
                    Health.FAILED,
                    withServer(cause),
                    "Start " + server().orElse("its server") + ", or correct the address. Then " + restart);
        }
        return new Problem(Health.FAILED, withServer(cause), "Mend that, and " + restart);
    }

    Problem ofUnreadableOffsets(String cause) {
        return new Problem(
                Health.UNKNOWN,
                "Its offsets cannot be read. " + secrets.hide(cause),
                "Check that the worker reaches Kafka's brokers. Its log says more.");
    }

    Problem ofGone(String database, String cause) {
        return new Problem(
                Health.UNREACHABLE,
                secrets.hide(cause),
                "Restore it, or take it out of the connector's settings. " + reload(database));
    }

    private String reload(String database) {
        return "To copy a new database of that name, run: couchflow reload --connect " + worker + " "
                + forShell(connector.name()) + " --db " + forShell(database);
    }

    /** For what kept the lag from being measured. */
    Problem ofAnswer(Problem problem) {
        String cause = secrets.hide(problem.cause());
        return new Problem(
                problem.health(),
                problem.equals(SourceLags.NO_ANSWER) ? withServer(cause) : cause,
                secrets.hide(problem.remedy()));
    }

    String stallRemedy() {
        String suspect = connector.isSink()
                ? "Check that " + server().orElse("its target") + " takes writes, and that no session locks a table."
                : "Check that Kafka takes writes to its topics.";
        List<String> hosts = connector.tasks().stream()
                .map(Connector.Part::worker)
                .distinct()
                .toList();
        return suspect + (hosts.isEmpty() ? "" : " The log of the worker " + String.join(" or ", hosts) + " says more.")
                + " If workers commit less often than --commit-interval says, raise that.";
    }

    private String withServer(String cause) {
        return server().filter(host -> !cause.contains(host))
                .map(host -> cause + (cause.endsWith(".") ? "" : ".") + " Its server is " + host + ".")
                .orElse(cause);
    }

    /** A host and port, or the config provider's reference that stands for them. */
    private Optional<String> server() {
        return ADDRESS_SETTINGS.stream()
                .flatMap(setting -> Stream.ofNullable(connector.config().get(setting)))
                .findFirst()
                .flatMap(address -> {
                    Matcher host = HOST.matcher(secrets.hide(address.strip()));
                    return host.matches() && !host.group(1).endsWith("*")
                            ? Optional.of(host.group(1))
                            : Secrets.referencesIn(address).findFirst();
                })
                .map(secrets::hide);
    }

    private String request(String method, String action) {
        String name = UrlEscapers.urlPathSegmentEscaper().escape(connector.name());
        return "curl -X " + method + " "
                + forShell(worker.replaceFirst("/$", "") + "/connectors/" + name + "/" + action);
    }
}
