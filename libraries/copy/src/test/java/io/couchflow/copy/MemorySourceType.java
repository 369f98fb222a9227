// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Listing;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.SourceType;
import io.couchflow.feed.SourceType.Trait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** A source whose databases are lists of changes. A position counts the changes before it. */
public final class MemorySourceType implements SourceType {
    private static final Map<String, Database> DATABASES = new ConcurrentHashMap<>();

    static final class Database {
        final String name = "db" + UUID.randomUUID().toString().replace("-", "");
        final List<Change> log = new CopyOnWriteArrayList<>();
        /** The position at which each feed began. */
        final List<Integer> starts = new CopyOnWriteArrayList<>();

        Database() {
            DATABASES.put(name, this);
        }

        /** A null body deletes. */
        void put(String id, String json) {
            log.add(new Change(id, log.size() + "-a", json == null ? null : json.getBytes(UTF_8), null));
        }

        /** The revisions of the documents that were live at a position. */
        Map<String, String> revisionsAt(int position) {
            Map<String, String> revisions = new HashMap<>();
            log.stream().limit(position).forEach(change -> apply(change, revisions));
            return revisions;
        }
    }

    static void apply(Change change, Map<String, String> revisions) {
        revisions.compute(change.id(), (id, old) -> change.json() == null ? null : change.rev());
    }

    @Override
    public String name() {
        return "memory";
    }

    @Override
    public String databasesSetting() {
        return "memory.databases";
    }

    @Override
    public ConfigDef definition() {
        ConfigDef definition = new ConfigDef();
        for (String name : List.of(urlSetting(), databasesSetting(), "memory.filter", "memory.private")) {
            definition.define(name, ConfigDef.Type.STRING, "", ConfigDef.Importance.LOW, "");
        }
        return FeedSettings.define(definition);
    }

    @Override
    public Set<String> settingsWith(Trait trait) {
        return switch (trait) {
            case SHAPES_COPY -> Set.of("memory.filter");
            case SHAPES_COPY_PRIVATELY -> Set.of("memory.private");
            default -> Set.of();
        };
    }

    @Override
    public void check(AbstractConfig config, BiConsumer<String, String> problems) {}

    @Override
    public Source open(AbstractConfig config, SourceMessages messages) {
        return new MemorySource(DATABASES.get(config.getString(databasesSetting())));
    }

    private static final class MemorySource implements Source {
        private final Database database;
        private boolean listed;

        MemorySource(Database database) {
            this.database = database;
        }

        @Override
        public Set<String> awaitChanged() throws InterruptedException {
            if (listed) {
                new CountDownLatch(1).await();
            }
            listed = true;
            return Set.of(database.name);
        }

        @Override
        public Feed feed(String name, Position stored) {
            int[] next = {stored == null ? 0 : Integer.parseInt(stored.seq())};
            database.starts.add(next[0]);
            return (limit, wait) -> {
                List<Change> log = List.copyOf(database.log);
                int from = next[0];
                int to = Math.min(log.size(), from + limit);
                next[0] = to;
                return new ChangePage(name, at(from), at(to), log.subList(from, to), to == log.size(), log.size() - to);
            };
        }

        private static Position at(int count) {
            return Position.of(Integer.toString(count));
        }

        @Override
        public Listing listing(String name) {
            return new Listing() {
                @Override
                public Feed read(boolean bodies) {
                    return feed(name, null);
                }

                @Override
                public boolean keepsTombstones() {
                    return true;
                }

                @Override
                public boolean selectsByBody() {
                    return false;
                }

                @Override
                public List<Change> gone(List<String> ids) {
                    return ids.stream().map(Change::purged).toList();
                }

                @Override
                public boolean canResume(Position stored) {
                    return true;
                }
            };
        }

        @Override
        public boolean hasForgotten(String name) {
            return false;
        }

        @Override
        public Lag lag(String name, Position stored) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Position now(String name) {
            return at(database.log.size());
        }

        @Override
        public void close() {}
    }
}
