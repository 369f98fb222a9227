// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.views;

import com.google.common.base.Throwables;
import io.couchflow.cli.console.Console;
import io.couchflow.errors.InputException;
import io.couchflow.errors.TargetException;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.sql.views.ViewKeeper;
import io.couchflow.tables.catalog.Catalog;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** The views in a sink's database. Each commits by itself, so the sink never waits long for a lock. */
final class SinkViews implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(2);

    private record OpenTarget(SqlSession session, ViewKeeper keeper) {}

    private final Catalog catalog;
    private final SqlDatabase database;
    private final Metaschema metaschema;
    private final Console console;
    private @Nullable OpenTarget target;

    SinkViews(Catalog catalog, SqlDatabase database, Metaschema metaschema, Console console) {
        this.catalog = catalog;
        this.database = database;
        this.metaschema = metaschema;
        this.console = console;
    }

    /** Prints each view that has changed, and returns the mistakes. */
    List<String> refresh(Set<String> sources) {
        if (target == null) {
            SqlSession session = new SqlSession(database);
            target = new OpenTarget(session, new ViewKeeper(session, metaschema));
        }
        ViewKeeper keeper = target.keeper();
        keeper.refresh(catalog, sources).stream()
                .sorted()
                .forEach(name -> console.out().println(keeper.keeps(name) ? "Made " + name : "Dropped " + name));
        return keeper.mistakes(catalog, sources);
    }

    /** Waits out an outage of either side, but not at the start, where it is more likely a wrong address. */
    void follow(Supplier<Set<String>> sources, BooleanSupplier stopped) throws InterruptedException {
        List<String> reported = warn(refresh(sources.get()), List.of());
        while (!stopped.getAsBoolean()) {
            Thread.sleep(INTERVAL.toMillis());
            reported = warn(poll(sources), reported);
        }
    }

    private List<String> poll(Supplier<Set<String>> sources) {
        try {
            catalog.catchUp();
            return refresh(sources.get());
        } catch (TargetException e) {
            if (e.reason() != TargetException.Reason.OUTAGE) {
                throw e;
            }
            close();
            return List.of(e.getMessage() + " Trying again.");
        } catch (InputException e) {
            if (Throwables.getCausalChain(e).stream().noneMatch(RetriableException.class::isInstance)) {
                throw e;
            }
            return List.of("The catalog's brokers do not answer. Trying again.");
        }
    }

    /** A mistake may be a table or column that is still to come, so it is told once and stops nothing. */
    private List<String> warn(List<String> warnings, List<String> reported) {
        warnings.stream()
                .filter(warning -> !reported.contains(warning))
                .forEach(warning -> console.warn("warning: " + warning));
        return warnings;
    }

    @Override
    public void close() {
        OpenTarget closing = target;
        target = null;
        if (closing != null) {
            closing.session().close();
        }
    }
}
