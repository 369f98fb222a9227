// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.Source;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Problem;
import io.couchflow.feed.lag.LagRequest;
import io.couchflow.feed.lag.LagResponse;
import io.couchflow.feed.lag.SourceLags;
import io.couchflow.feed.lag.TopicLags;
import io.couchflow.plugin.Release;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.CatalogException;
import io.couchflow.tables.catalog.CatalogTopic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceConnector;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The Connect connector of a source. A subclass supplies the protocol. */
public abstract class FeedConnector extends SourceConnector {
    private Map<String, String> properties = Map.of();
    private volatile @Nullable InitialOffsets initialOffsets;

    /** The most tasks that would each have a database. */
    protected abstract int usefulTasks(AbstractConfig config);

    /** Connects, and reports each problem with the name of the setting that causes it. */
    protected abstract void check(AbstractConfig config, BiConsumer<String, String> problems);

    /** Throws a {@link ServerException} unless the database's feed can resume there. */
    protected abstract void checkPosition(AbstractConfig config, String database, Position position)
            throws InterruptedException;

    /** All of the connector's databases, for a {@link LagRequest}. */
    protected abstract Source source(AbstractConfig config, boolean hasOffsets);

    /** The databases that start from {@link Source#now} unless they have an offset. See {@link InitialOffsets#MATCHING}. */
    protected Set<String> startingFromNow(AbstractConfig config) {
        return Set.of();
    }

    @Override
    public final String version() {
        return Release.VERSION;
    }

    @Override
    public final void start(Map<String, String> connectorConfig) {
        properties = new HashMap<>(connectorConfig);
        initialOffsets = new InitialOffsets(context(), startingFromNow(parse(properties)));
        OffsetReaders.add(this, properties, () -> context().offsetStorageReader());
    }

    @Override
    public final void stop() {
        OffsetReaders.remove(this);
        InitialOffsets starting = initialOffsets;
        if (starting != null) {
            starting.close();
        }
    }

    @Override
    public final List<Map<String, String>> taskConfigs(int maxTasks) {
        InitialOffsets starting = initialOffsets;
        if (starting != null && !starting.areStored()) {
            return List.of(starting.taskConfig(properties));
        }
        int count = Math.min(maxTasks, usefulTasks(parse(properties)));
        return IntStream.range(0, count)
                .mapToObj(index -> new TaskAssignment(index, count).addTo(properties))
                .toList();
    }

    @Override
    public final Config validate(Map<String, String> connectorConfig) {
        String question = connectorConfig.get(LagRequest.SETTING);
        if (question != null) {
            return LagRequest.reply(answer(question, connectorConfig));
        }
        Config result = super.validate(connectorConfig);
        if (result.configValues().stream()
                .anyMatch(value -> !value.errorMessages().isEmpty())) {
            return result;
        }
        BiConsumer<String, String> problems = (name, message) -> result.configValues().stream()
                .filter(value -> value.name().equals(name))
                .forEach(value -> value.addErrorMessage(message));
        AbstractConfig config = parse(connectorConfig);
        try {
            TableSettings.checkMask(config);
        } catch (ConfigException e) {
            problems.accept(TableSettings.MASK_KEY, String.valueOf(e.getMessage()));
        }
        try {
            // A task cannot tell a wrong address from an outage, and would wait.
            new TransformChain(config).catalogInUse().ifPresent(CatalogTopic::checkBrokers);
        } catch (CatalogException e) {
            problems.accept(TableSettings.CATALOG_SERVERS, String.valueOf(e.getMessage()));
        } catch (ConfigException e) {
            problems.accept(TableSettings.SPLIT_FIELD, String.valueOf(e.getMessage()));
        }
        try {
            check(config, problems);
        } catch (ServerException outage) {
            // The server is there, so its trouble is no fault of the config. The tasks wait for it to pass.
            LoggerFactory.getLogger(getClass()).warn("The config is checked only in part. {}", outage.getMessage());
        }
        return result;
    }

    /** Any offset may be removed, so that a mistaken one can be. */
    @Override
    public final boolean alterOffsets(
            Map<String, String> connectorConfig, Map<Map<String, ?>, Map<String, ?>> offsets) {
        offsets.forEach((partition, offset) -> {
            if (offset == null) {
                return;
            }
            if (partition == null
                    || partition.size() != 1
                    || !(partition.get(SourceRecords.PARTITION_KEY) instanceof String database)) {
                throw new ConnectException("A partition names just its database, as in {\"database\": \"shop\"}.");
            }
            try {
                Position position = Position.fromOffset(offset);
                // A reload starts anew, so its seq may be one that a restored database does not know.
                if (!database.equals(InitialOffsets.MATCHING) && !position.has(Reconciliation.RELOADING)) {
                    checkPosition(parse(connectorConfig), database, position);
                }
            } catch (ServerException e) {
                throw new ConnectException(e.getMessage());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new ConnectException("The check was interrupted.");
            }
        });
        return true;
    }

    private LagResponse answer(String text, Map<String, String> connectorConfig) {
        try {
            LagRequest question = LagRequest.parse(text);
            Map<String, Position> committed = question.committed();
            return question.ofSink()
                    ? TopicLags.measure(connectorConfig, committed)
                    : SourceLags.measure(
                            () -> source(parse(connectorConfig), !committed.isEmpty()),
                            committed,
                            databases -> OffsetReaders.read(connectorConfig, databases));
        } catch (ConfigException e) {
            return LagResponse.failed(new Problem(Health.UNKNOWN, String.valueOf(e.getMessage()), ""), true);
        }
    }

    private AbstractConfig parse(Map<String, String> connectorConfig) {
        return new AbstractConfig(config(), connectorConfig, false);
    }
}
