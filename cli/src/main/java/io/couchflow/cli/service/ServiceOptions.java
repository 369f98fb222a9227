// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.service;

import static java.util.Objects.requireNonNullElse;

import io.couchflow.cli.status.StatusPage;
import io.couchflow.copy.CopyMonitor;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.CopyRun;
import io.couchflow.copy.Destination;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options by which a copy is watched. */
public final class ServiceOptions {
    @Option(names = "--port", paramLabel = "PORT", description = "Serve /health, /metrics and the status page.")
    private @Nullable Integer port;

    @Option(
            names = "--listen",
            paramLabel = "ADDRESS",
            description = "The address for --port (default: 127.0.0.1). It asks for no login.")
    private String listen = "127.0.0.1";

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The copy's name on that page and in the metrics. Default: the database's name.")
    private @Nullable String name;

    /** What is being served. */
    public record Service(StatusPage page, CopyMonitor monitor) implements AutoCloseable {
        @Override
        public void close() {
            monitor.close();
            page.close();
        }
    }

    /** Null without {@code --port}. */
    public @Nullable Service serve(CopyRun run, CopyPlan plan, Destination destination, CopyRun.Listener log) {
        if (port == null) {
            return null;
        }
        String databases = plan.text(plan.sourceType().databasesSetting());
        String connector = requireNonNullElse(name, databases.matches("[^,]+") ? databases : "couchflow")
                .strip();
        StatusPage page = new StatusPage(listen, port, CopyMonitor.INTERVAL);
        page.serve("/metrics", PrometheusText.CONTENT_TYPE, () -> PrometheusText.of(connector, run.metrics()));
        CopyMonitor monitor = new CopyMonitor(connector, run.metrics(), destination, page::show);
        log.inform("The status page is at " + page.url());
        return new Service(page, monitor);
    }
}
