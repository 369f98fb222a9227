// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import com.google.common.base.Throwables;
import io.couchflow.errors.InputException;
import io.couchflow.errors.TargetException;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.sql.views.ViewKeeper;
import io.couchflow.tables.catalog.Catalog;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.RetriableException;

/**
 * The views in a sink's database. Each commits by itself, so the sink never waits long for a lock.
 *
 * @param changes is told of each view that was made or dropped
 */
public record SinkViews(Catalog catalog, SqlSession session, Metaschema metaschema, Consumer<String> changes) {
    private static final Duration INTERVAL = Duration.ofSeconds(2);

    /** Returns the mistakes. */
    public List<String> refresh(Set<String> sources) {
        return refresh(new ViewKeeper(session, metaschema), sources);
    }

    private List<String> refresh(ViewKeeper keeper, Set<String> sources) {
        keeper.refresh(catalog, sources).stream()
                .sorted()
                .forEach(name -> changes.accept((keeper.keeps(name) ? "Made " : "Dropped ") + name));
        return keeper.mistakes(catalog, sources);
    }

    /**
     * Waits out an outage of either side, but not at the start, where it is more likely a wrong address. A mistake may
     * be a table or column that is still to come, so it is told once and stops nothing.
     */
    public void follow(Supplier<Set<String>> sources, BooleanSupplier stopped, Consumer<String> warnings)
            throws InterruptedException {
        ViewKeeper keeper = new ViewKeeper(session, metaschema);
        List<String> problems = refresh(keeper, sources.get());
        problems.forEach(warnings);
        while (!stopped.getAsBoolean()) {
            Thread.sleep(INTERVAL.toMillis());
            List<String> reported = problems;
            try {
                catalog.catchUp();
                problems = refresh(keeper, sources.get());
            } catch (TargetException e) {
                if (e.reason() != TargetException.Reason.OUTAGE) {
                    throw e;
                }
                keeper = new ViewKeeper(session, metaschema);
                problems = List.of(e.getMessage() + " Trying again.");
            } catch (InputException e) {
                if (Throwables.getCausalChain(e).stream().noneMatch(RetriableException.class::isInstance)) {
                    throw e;
                }
                problems = List.of("The catalog's brokers do not answer. Trying again.");
            }
            problems.stream().filter(problem -> !reported.contains(problem)).forEach(warnings);
        }
    }
}
