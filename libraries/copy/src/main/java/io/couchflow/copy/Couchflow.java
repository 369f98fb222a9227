// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.errors.CouchflowException;
import io.couchflow.errors.SettingsException;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.SourceType;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Verdict;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Table;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** A copy that follows its source on a thread of its own, as the command does, until it is closed. */
public final class Couchflow implements AutoCloseable {
    private final Destination destination;
    private final CountDownLatch caughtUp = new CountDownLatch(1);
    private final Thread thread;
    private final CopyMonitor monitor;
    private final AtomicReference<Verdict> verdict = new AtomicReference<>();
    private volatile boolean closed;
    private volatile @Nullable Throwable failure;

    private Couchflow(CopyPlan plan, Destination destination, CopyRun.Mode mode, Consumer<String> warnings) {
        this.destination = destination;
        CopyRun run = new CopyRun(plan, destination, mode, new CopyRun.Listener() {
            @Override
            public void warn(String line) {
                warnings.accept(line);
            }

            @Override
            public void inform(String line) {
                System.getLogger(Couchflow.class.getName()).log(System.Logger.Level.INFO, line);
            }

            @Override
            public void caughtUp(List<Table> tables, List<String> notes) {
                notes.forEach(warnings);
                caughtUp.countDown();
            }
        });
        this.monitor = new CopyMonitor(
                "couchflow", run.metrics(), destination, (status, history) -> verdict.set(status.verdict()));
        this.thread = new Thread(() -> follow(run), "couchflow-copy");
    }

    /** Databases of a CouchDB server, whose URL may hold {@code name:password@}. */
    public static Builder fromCouchDb(String url, String... databases) {
        return new Builder(SourceType.named("couchdb"), url, databases);
    }

    /** Databases, or {@code db.scope.collection}s, of a Sync Gateway. */
    public static Builder fromSyncGateway(String url, String... keyspaces) {
        return new Builder(SourceType.named("syncgateway"), url, keyspaces);
    }

    private void follow(CopyRun run) {
        try {
            run.run(() -> closed);
            monitor.end(Health.PAUSED, "The copy has been closed.");
        } catch (InterruptedException | RuntimeException | Error e) {
            failure = e;
            // Another message may come from a library, and quote a secret.
            monitor.end(
                    Health.FAILED,
                    e instanceof CouchflowException
                            ? String.valueOf(e.getMessage())
                            : e.getClass().getName());
        } finally {
            caughtUp.countDown();
        }
    }

    /** Waits until the copy has first caught up with its source. Throws whatever ended the copy, if it has ended. */
    public void awaitCaughtUp(Duration timeout) throws InterruptedException, TimeoutException {
        if (!caughtUp.await(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS)) {
            throw new TimeoutException();
        }
        requireRunning();
    }

    /** How the copy is doing, as the command's {@code /health} would say. It is at most 2 s old, and asks no server. */
    public Verdict verdict() {
        return requireNonNull(verdict.get());
    }

    /**
     * Runs a query on a SQL target, with a value for each {@code ?}. Each row maps its columns' labels to their values.
     * Throws whatever ended the copy, if it has ended: its rows would be going stale.
     */
    public List<Map<String, @Nullable Object>> query(String sql, Object... values) throws SQLException {
        requireRunning();
        return destination.query(connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql);
                    ResultSet result = SqlSession.bind(statement, values).executeQuery()) {
                List<Map<String, @Nullable Object>> rows = new ArrayList<>();
                while (result.next()) {
                    Map<String, @Nullable Object> row = new LinkedHashMap<>();
                    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                        row.put(result.getMetaData().getColumnLabel(i), result.getObject(i));
                    }
                    rows.add(row);
                }
                return rows;
            }
        });
    }

    private void requireRunning() {
        Throwable cause = failure;
        if (cause != null) {
            Throwables.throwIfUnchecked(cause instanceof ConfigException wrong ? typed(wrong) : cause);
        }
        if (cause != null || closed) {
            throw new IllegalStateException("The copy has been stopped.", cause);
        }
    }

    /** Settings are parsed by Kafka's classes, whose exception is no part of this API. */
    private static SettingsException typed(ConfigException failure) {
        return new SettingsException(String.valueOf(failure.getMessage()));
    }

    /** Returns once the page that is being written has committed. A later start resumes from there. */
    @Override
    public void close() {
        closed = true;
        Uninterruptibles.joinUninterruptibly(thread);
    }

    /** Each method has the meaning of the command's option of the same name. */
    public static final class Builder {
        private final SourceType sourceType;
        private final GivenSettings settings;
        private String output = "";
        private @Nullable UserFile transform;
        private Metaschema metaschema = Metaschema.NONE;
        private boolean reset;
        private @Nullable Reconciliation reload;
        private Consumer<String> warnings =
                line -> System.getLogger(Couchflow.class.getName()).log(System.Logger.Level.WARNING, line);

        Builder(SourceType sourceType, String url, String... databases) {
            this.sourceType = sourceType;
            settings = new GivenSettings(sourceType);
            settings.add(sourceType.urlSetting(), url);
            settings.add(sourceType.databasesSetting(), String.join(",", databases));
        }

        @CanIgnoreReturnValue
        public Builder output(String fileOrUrl) {
            output = once(
                    "output",
                    output,
                    "",
                    UserText.requireWhole("output", fileOrUrl).strip());
            return this;
        }

        @CanIgnoreReturnValue
        public Builder split(String field) {
            return set(TableSettings.SPLIT_FIELD, field);
        }

        /** The key is the setting {@code mask.key}, or else the environment's {@code COUCHFLOW_MASK_KEY}. */
        @CanIgnoreReturnValue
        public Builder mask(String paths) {
            return set(TableSettings.MASK, paths);
        }

        @CanIgnoreReturnValue
        public Builder set(String name, String value) {
            settings.add(name, value);
            return this;
        }

        @CanIgnoreReturnValue
        public Builder transform(Path file) {
            UserFile script = UserFile.read(file);
            transform = once("transform", transform, null, script);
            return this;
        }

        @CanIgnoreReturnValue
        public Builder metaschema(Path file) {
            metaschema = once("metaschema", metaschema, Metaschema.NONE, UserFile.metaschema(file));
            return this;
        }

        @CanIgnoreReturnValue
        public Builder reset() {
            reset = true;
            return this;
        }

        /** Begins as {@code couchflow reload} does, and then follows the source. It has caught up once the reload is done. */
        @CanIgnoreReturnValue
        public Builder reload() {
            reload = Reconciliation.DIFFERENCES.and(reload);
            return this;
        }

        /** A {@link #reload} that writes every row, even if no setting has changed. */
        @CanIgnoreReturnValue
        public Builder rewrite() {
            reload = Reconciliation.EVERYTHING;
            return this;
        }

        /** Hears of outages and other things that do not end the copy. By default they go to the system logger. */
        @CanIgnoreReturnValue
        public Builder onWarning(Consumer<String> listener) {
            warnings = listener;
            return this;
        }

        private static <T> T once(String method, @Nullable T earlier, @Nullable T unset, T value) {
            if (!Objects.equals(earlier, unset) && !value.equals(earlier)) {
                throw new SettingsException(method + " is given twice, with different values. It takes one.");
            }
            return value;
        }

        /** Returns at once. Only wrong settings throw here. */
        public Couchflow start() {
            if (reset && reload != null) {
                throw new SettingsException("reset drops the tables that reload would keep. Call one of the two.");
            }
            try {
                CopyPlan plan = CopyPlan.of(
                                sourceType, settings.toMap(UserText.requireWhole(System.getenv())), transform)
                        .with(metaschema);
                Destination destination = Destinations.of("", output, UserText.requireWhole(System.getenv()));
                UnusedSettings.refuseInOwnCopy(plan, destination);
                Couchflow copy =
                        new Couchflow(plan, destination, new CopyRun.Mode(reset, false, reload, false), warnings);
                copy.thread.start();
                return copy;
            } catch (ConfigException e) {
                throw typed(e);
            }
        }
    }
}
