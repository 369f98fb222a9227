// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * A kind of server that can be copied from without a broker. An implementation is listed in
 * {@code META-INF/services/io.couchflow.feed.SourceType}.
 */
public interface SourceType {
    /** What the engine must know of a setting. */
    enum Trait {
        /** It lists names that the data gives, which may look like logins. Lists that are given twice add up. */
        DATA_NAMES,
        /** It decides which rows a copy has, so a copy stores it and refuses another value. */
        SHAPES_COPY,
        /** The same, but it can be long or private, so only its hash is stored. */
        SHAPES_COPY_PRIVATELY,
        /** When it is set, the server may take a long time over the first page. */
        SLOW_START,
        /** When it is set, a row is not its document, and can change while the revision does not. */
        MAKES_BODIES,
        /** It has an effect only on Kafka Connect. */
        CONNECTOR_ONLY
    }

    static List<SourceType> all() {
        return ImmutableList.copyOf(ServiceLoader.load(SourceType.class, SourceType.class.getClassLoader()));
    }

    static SourceType named(String name) {
        return all().stream()
                .filter(type -> type.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No jar in use registers the source " + name + "."));
    }

    /** The prefix of its own settings. */
    String name();

    default String urlSetting() {
        return name() + ".url";
    }

    String databasesSetting();

    /** The setting that may match no database at all. */
    default String databasePatternSetting() {
        return databasesSetting();
    }

    /** A new definition, which includes {@link FeedSettings#define}. */
    ConfigDef definition();

    Set<String> settingsWith(Trait trait);

    /** One spelling for the values of a setting that mean the same. */
    default String normalize(String setting, String value) {
        return value;
    }

    /** Connects, and reports each problem with the name of the setting that causes it. */
    void check(AbstractConfig config, BiConsumer<String, String> problems);

    /** Makes no request yet, but refuses settings that are wrong together. */
    Source open(AbstractConfig config, SourceMessages messages);

    /** Throws if a listing selects documents otherwise than the copy did, in a way that only their positions show. */
    default void requireSameSelection(String database, Position stored, Position listed) {}
}
