// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.errors.TargetException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.tables.catalog.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A target that keeps one database's revisions in a map, and that can fail between any two of its steps. */
public final class MemoryTargetType implements TargetType {
    private static final Map<String, Store> STORES = new ConcurrentHashMap<>();

    @Override
    public List<String> names() {
        return List.of("memory");
    }

    @Override
    public Destination destination(String address, Map<String, String> environment) {
        return STORES.get(address);
    }

    static final class Store implements Destination {
        final String address = "memory://" + UUID.randomUUID();
        final Map<String, String> revisions = new ConcurrentHashMap<>();
        /** The position that each page began at, beside the one that was stored when it came. */
        final List<List<Integer>> pageStarts = new CopyOnWriteArrayList<>();

        volatile BooleanSupplier down = () -> false;
        private volatile String checkpoint;

        Store() {
            STORES.put(address, this);
        }

        int position() {
            return checkpoint == null
                    ? 0
                    : Integer.parseInt(Checkpoint.parse(checkpoint).position().seq());
        }

        private void failIfDown() {
            if (down.getAsBoolean()) {
                throw new TargetException(TargetException.Reason.OUTAGE, "The store is down.");
            }
        }

        @Override
        public Target open(CopyPlan plan, Consumer<String> warnings) {
            ShapeSettings shape = ShapeSettings.of(plan);
            return new Target() {
                @Override
                public Map<String, Checkpoint> adopt(Set<String> databases, Set<String> reset) {
                    if (!reset.isEmpty()) {
                        checkpoint = null;
                        revisions.clear();
                    }
                    if (checkpoint == null) {
                        return Map.of();
                    }
                    String database = databases.iterator().next();
                    return Map.of(database, Checkpoint.parse(checkpoint));
                }

                @Override
                public void write(ChangePage page) {
                    pageStarts.add(List.of(Integer.parseInt(page.from().seq()), position()));
                    for (Change change : page.changes()) {
                        failIfDown();
                        MemorySourceType.apply(change, revisions);
                    }
                    failIfDown();
                    checkpoint = new Checkpoint(page.to(), shape).toJson();
                }

                @Override
                public List<Table> tables(String database) {
                    return List.of();
                }

                @Override
                public List<String> notes() {
                    return List.of();
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public TargetReader inspect(boolean stockSink) {
            throw new UnsupportedOperationException();
        }

        @Override
        public String commandToTry(String table) {
            return "";
        }

        @Override
        public String toString() {
            return "The store";
        }
    }
}
