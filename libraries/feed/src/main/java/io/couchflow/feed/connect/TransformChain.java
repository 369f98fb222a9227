// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import io.couchflow.feed.Mark;
import io.couchflow.feed.Position;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.CatalogRetry;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.flatten.Redactor;
import io.couchflow.tables.routing.Split;
import io.couchflow.tables.routing.TopicCreator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** What the connector's own config says will happen to its records: their transforms and converters. */
public final class TransformChain {
    /**
     * A split that the source has a part in.
     *
     * @param deferred whether the table is chosen only after another transform has changed the document
     * @param readable whether the records surely reach the tables' topics, with keys that are plain text
     */
    public record Splitting(Split split, CatalogTopic catalog, boolean deferred, boolean readable) {}

    /** The split that an offset was reached under. */
    static final Mark<String> SPLIT = Mark.text("split");

    private static final String FLATTEN = "FlattenDocument";
    private static final String ROUTE = "RouteDocument";
    private static final String SCRIPT = "TransformDocument";

    /** Those that change neither topic nor key, and keep the headers. */
    private static final Pattern TRANSPARENT = Pattern.compile(
            SCRIPT + "|org\\.apache\\.kafka\\.connect\\.transforms\\.(\\w+[$.]Value|Filter|InsertHeader)");

    private final AbstractConfig config;
    private final List<String> transforms;

    /** That of any connector, a sink too. */
    public static TransformChain of(Map<String, String> config) {
        return new TransformChain(new AbstractConfig(TableSettings.defineRouting(new ConfigDef()), config, false));
    }

    public TransformChain(AbstractConfig config) {
        this.config = config;
        this.transforms = Splitter.on(',').trimResults().omitEmptyStrings().splitToList(setting("transforms"));
    }

    /**
     * The form of a document. FlattenDocument reads bytes, unless a predicate may let a record slip past it. A script
     * and RouteDocument hand on the form that they were given, so what follows them decides.
     */
    RecordFormat documentFormat() {
        return transforms.stream()
                .dropWhile(name -> List.of(SCRIPT, ROUTE).contains(typeOf(name)))
                .findFirst()
                .filter(name -> typeOf(name).equals(FLATTEN) && !hasPredicate(name))
                .map(flatten -> RecordFormat.BYTES)
                .orElseGet(() -> converterFormat("value"));
    }

    /** The form that the converter of keys or values takes. */
    RecordFormat converterFormat(String side) {
        // Connect also takes a class's simple name, with or without "Converter".
        return switch (simpleName(setting(side + ".converter"))) {
            case "ByteArrayConverter", "ByteArray" -> RecordFormat.BYTES;
            case "StringConverter", "String" -> RecordFormat.TEXT;
            default -> RecordFormat.MAP;
        };
    }

    /** The source's own split, or else one by field in its chain. A split by id pattern there needs no help. */
    public Optional<Splitting> splitting() {
        Split own = TableSettings.split(config);
        if (!own.equals(Split.NONE)) {
            refuseToHideLater(own);
            return Optional.of(new Splitting(own, catalog(config, ""), false, hasReadableTopics()));
        }
        if (!(split() instanceof Split.ByField split)) {
            return Optional.empty();
        }
        String name = splitter().orElseThrow();
        boolean deferred = transforms.indexOf(name) > 0 || hasPredicate(name);
        if (deferred && !hasReadableTopics() && setting(TableSettings.DELETES).equalsIgnoreCase("keep")) {
            throw new ConfigException("With " + TableSettings.DELETES + "=keep, the source must find the table that "
                    + Json.quote(name) + " chose, or a delete would mark a row in each. Split with a RouteDocument"
                    + " that has no predicate, give the source a StringConverter as key.converter and no brokers of its"
                    + " own, and leave flattening and renaming to the sink.");
        }
        return Optional.of(new Splitting(
                withSourcesRedactor(split),
                catalog(settingsOf(name), "transforms." + name + "."),
                deferred,
                hasReadableTopics()));
    }

    private boolean hasReadableTopics() {
        return opaqueTransform().isEmpty()
                && flatten().isEmpty()
                && converterFormat("key") != RecordFormat.MAP
                && setting("producer.override.bootstrap.servers").isEmpty();
    }

    private Split withSourcesRedactor(Split.ByField split) {
        // This refuses a field that the source excludes.
        Split.ByField redacted = new Split.ByField(split.paths(), TableSettings.redactor(config));
        return redacted.redactor().hasMasks() ? redacted : split;
    }

    private void refuseToHideLater(Split own) {
        List<FieldPath> paths = own instanceof Split.ByField byField ? byField.paths() : List.of();
        routers().forEach(name -> {
            Redactor later = TableSettings.redactor(settingsOf(name));
            for (FieldPath path : paths) {
                if (later.excludes(path)
                        || (later.masks(path) && !TableSettings.redactor(config).masks(path))) {
                    throw new ConfigException(
                            "The transform " + Json.quote(name) + " hides " + Json.quote(path.toString())
                                    + ", but the source's split.field would name tables after its values. Mask it on the source.");
                }
            }
        });
    }

    /** The name of the FlattenDocument that makes rows of the records. */
    public Optional<String> flatten() {
        return transforms.stream().filter(name -> typeOf(name).equals(FLATTEN)).findFirst();
    }

    /** The names of the transforms that may split, exclude and mask. */
    private Stream<String> routers() {
        return transforms.stream().filter(name -> List.of(ROUTE, FLATTEN).contains(typeOf(name)));
    }

    private Optional<String> splitter() {
        return routers()
                .filter(name -> !TableSettings.split(settingsOf(name)).equals(Split.NONE))
                .findFirst();
    }

    /** The source's own split, or else that of a transform. */
    public Split split() {
        Split own = TableSettings.split(config);
        return own.equals(Split.NONE)
                ? splitter().map(this::settingsOf).map(TableSettings::split).orElse(own)
                : own;
    }

    /** The catalog that has the tables of its topics. */
    public Optional<CatalogTopic> catalog() {
        return routers()
                .findFirst()
                .map(this::settingsOf)
                .flatMap(TableSettings::catalog)
                .or(() -> TableSettings.catalog(config));
    }

    /** A transform after which the source cannot tell a record's topic or key. */
    public Optional<String> opaqueTransform() {
        return transforms.stream()
                .filter(name -> routers().anyMatch(name::equals)
                        ? hasPredicate(name)
                                || TableSettings.catalog(settingsOf(name)).isEmpty()
                        : !TRANSPARENT.matcher(typeOf(name)).matches())
                .findFirst();
    }

    /** The text of its first script. */
    public Optional<String> script() {
        return transforms.stream()
                .filter(name -> typeOf(name).equals(SCRIPT))
                .findFirst()
                .map(name -> setting("transforms." + name + ".script"));
    }

    /** Those that its FlattenDocument is given, if it has one. */
    public Map<String, String> flattenSettings() {
        return flatten().map(name -> settingsOf(name).originalsStrings()).orElse(Map.of());
    }

    /** Those that its RouteDocument is given, if it has one. */
    public Map<String, String> routeSettings() {
        return routers()
                .filter(name -> typeOf(name).equals(ROUTE))
                .findFirst()
                .map(name -> settingsOf(name).originalsStrings())
                .orElse(Map.of());
    }

    public boolean hasOtherSplitThan(Position stored) {
        return !stored.get(SPLIT).orElse(splitName()).equals(splitName());
    }

    StoredText keys() {
        return new StoredText(
                converterFormat("key") == RecordFormat.MAP,
                flatten()
                        .filter(name -> setting("transforms." + name + ".key.format")
                                .toLowerCase(Locale.ROOT)
                                .endsWith("bytes"))
                        .isPresent());
    }

    /** Whether a document's table follows from a field of it, as the server sent it. */
    public boolean splitsByField() {
        Split own = TableSettings.split(config);
        return own.equals(Split.NONE)
                ? splitting().filter(found -> !found.deferred()).isPresent()
                : own instanceof Split.ByField;
    }

    /** Empty if the source cannot tell which topics its records will reach. */
    Optional<TopicCreator> topicCreator(CatalogRetry retry, Consumer<String> warnings) {
        if (transforms.stream().allMatch(name -> typeOf(name).equals(SCRIPT))) {
            return TopicCreator.of(config, TableSettings.catalog(config).orElse(null), retry, warnings);
        }
        if (!setting(TopicCreator.OPTIONAL_SETTINGS).isEmpty()) {
            warnings.accept(
                    TopicCreator.OPTIONAL_SETTINGS + " has no effect, because a transform may rename the topics."
                            + " Give those settings as " + TopicCreator.DEFAULTS + "NAME.");
        }
        return Optional.empty();
    }

    /** The catalog whose brokers a task will wait for. */
    Optional<CatalogTopic> catalogInUse() {
        return splitting()
                .map(Splitting::catalog)
                .or(() -> TableSettings.catalog(config)
                        .filter(any -> !setting(TopicCreator.OPTIONAL_SETTINGS).isEmpty()));
    }

    /** The split as offsets record it. */
    String splitName() {
        Split split = splitting().map(Splitting::split).orElse(Split.NONE);
        if (split instanceof Split.ByField byField) {
            return "field " + Joiner.on(',').join(byField.paths());
        }
        return split instanceof Split.ByIdPattern byId ? "id " + byId.pattern() : "none";
    }

    /** The masks and their keys as offsets record them: the source's own, and those in its chain. Empty without any. */
    String maskFingerprint() {
        return Stream.concat(Stream.of(config), routers().map(this::settingsOf))
                .map(settings -> TableSettings.redactor(settings).fingerprint())
                .collect(joining());
    }

    private AbstractConfig settingsOf(String transform) {
        return new AbstractConfig(
                TableSettings.defineRouting(new ConfigDef()),
                config.originalsWithPrefix("transforms." + transform + "."),
                false);
    }

    private static CatalogTopic catalog(AbstractConfig settings, String prefix) {
        return TableSettings.catalog(settings)
                .orElseThrow(() -> new ConfigException("A split keeps its tables in the catalog. Set " + prefix
                        + TableSettings.CATALOG_SERVERS + "."));
    }

    private String typeOf(String transform) {
        String type = setting("transforms." + transform + ".type");
        return type.startsWith("io.couchflow.") ? simpleName(type) : type;
    }

    private boolean hasPredicate(String transform) {
        return !setting("transforms." + transform + ".predicate").isEmpty();
    }

    private static String simpleName(String className) {
        return className.substring(className.lastIndexOf('.') + 1);
    }

    private String setting(String name) {
        return Objects.toString(config.originals().get(name), "").strip();
    }
}
