// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.SourceType;
import io.couchflow.feed.SourceType.Trait;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.flatten.Declaration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings that decide which rows a copy has and what they look like. A copy keeps them until it is reloaded. */
public record ShapeSettings(Map<String, String> settings) {
    /** The key under which checkpoints store the script's hash. */
    private static final String TRANSFORM = "--transform";

    private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");

    public static ShapeSettings of(CopyPlan plan) {
        SourceType source = plan.sourceType();
        Map<String, String> settings = new TreeMap<>();
        settings.put(TableSettings.MAX_COLUMNS, plan.text(TableSettings.MAX_COLUMNS));
        settings.put(
                TableSettings.SPLIT_FIELD,
                String.join(",", FieldPath.split(plan.text(TableSettings.SPLIT_FIELD), ',')));
        settings.put(TableSettings.SPLIT_ID_PATTERN, plan.text(TableSettings.SPLIT_ID_PATTERN));
        settings.put(
                TableSettings.MASK_KEY, TableSettings.redactor(plan.config()).keyFingerprint());
        for (String name : List.of(TableSettings.COLUMNS, TableSettings.EXCLUDE, TableSettings.MASK)) {
            settings.put(name, Declaration.normalize(plan.text(name)));
        }
        for (String name :
                Sets.union(source.settingsWith(Trait.SHAPES_COPY), source.settingsWith(Trait.SHAPES_COPY_PRIVATELY))) {
            settings.put(name, source.normalize(name, plan.text(name)));
        }
        TableSettings.columns(plan.config()).system().names().forEach((role, name) -> {
            switch (role) {
                case SYNCED_AT -> settings.put(TableSettings.SYNCED_AT, "true");
                case DELETED -> settings.put(TableSettings.DELETES, "keep");
                case RAW -> settings.put(TableSettings.RAW_COLUMN, name);
                default -> settings.put(TableSettings.SHARED_TOPIC, plan.text(TableSettings.SHARED_TOPIC));
            }
        });
        settings.put(CopyPlan.HISTORY, plan.keepsHistory() ? "true" : "");
        UserFile transform = plan.transform();
        settings.put(
                TRANSFORM,
                transform == null ? "" : transform.text().replace("\r\n", "\n").strip());
        settings.values().removeIf(String::isEmpty);
        settings.replaceAll((name, text) -> isHashed(source, name)
                ? Hashing.sha256().hashString(text, UTF_8).toString()
                : text);
        return new ShapeSettings(settings);
    }

    private static boolean isHashed(SourceType source, String setting) {
        return setting.equals(TRANSFORM)
                || setting.equals(TableSettings.MASK_KEY)
                || source.settingsWith(Trait.SHAPES_COPY_PRIVATELY).contains(setting);
    }

    /** A plan with these settings wherever it has none. Those that are stored as a hash cannot be filled in. */
    public CopyPlan complete(CopyPlan plan) {
        Map<String, String> all = new TreeMap<>(plan.config().originalsStrings());
        settings.forEach((name, value) -> {
            if (!isHashed(plan.sourceType(), name) && plan.config().values().containsKey(name)) {
                all.putIfAbsent(name, value);
            }
        });
        return CopyPlan.of(plan.sourceType(), all, plan.transform());
    }

    /** The name of the tables that the database shares with others, or an empty text. */
    public String into() {
        return settings.getOrDefault(TableSettings.SHARED_TOPIC, "");
    }

    /** No reload moves a database's rows out of tables or into others of another name. */
    public void requireSameTables(ShapeSettings stored, String database) {
        if (!stored.into().equals(into())) {
            throw TargetException.refused(
                    "The copy of " + Json.quote(database) + " was made with " + TableSettings.SHARED_TOPIC
                            + (stored.into().isEmpty() ? " unset" : " " + Json.quote(stored.into()))
                            + ". Keep to that, or load it anew with the "
                            + OptionNames.RESET + ".");
        }
    }

    /** For a copy into shared tables that have the name of a database with a copy of its own. */
    public TargetException nameIsTaken() {
        return TargetException.refused(
                "The database " + Json.quote(into()) + " has tables of its own here. Choose another "
                        + TableSettings.SHARED_TOPIC + ", or load it anew with the " + OptionNames.RESET + ".");
    }

    /** For a database that has the name of shared tables. */
    public static TargetException nameIsShared(String database) {
        return TargetException.refused("The tables of " + Json.quote(database) + " hold the rows of several"
                + " databases. Give " + TableSettings.SHARED_TOPIC + ", or choose another target.");
    }

    public ShapeSettings without(String setting) {
        return new ShapeSettings(Maps.filterKeys(settings, name -> !name.equals(setting)));
    }

    /** The settings that differ from a checkpoint's. Release 0.1.0 did not store {@code max.columns}. */
    public List<String> changedFrom(ShapeSettings stored) {
        return Sets.union(settings.keySet(), stored.settings.keySet()).stream()
                .filter(name -> !Objects.equals(stored.settings.get(name), settings.get(name)))
                .filter(name -> stored.settings.containsKey(name) || !name.equals(TableSettings.MAX_COLUMNS))
                .toList();
    }

    /** Names the settings that a plan changes, without their values. */
    public Optional<String> describeChanges(CopyPlan plan) {
        ShapeSettings next = of(plan);
        List<String> names = Lists.transform(
                next.changedFrom(this), name -> next.settings.containsKey(name) ? name : name + " (taken off)");
        return names.isEmpty() ? Optional.empty() : Optional.of("Changed settings: " + String.join(", ", names) + ".");
    }

    /** Whether a reload under a plan must write every row of a copy that these settings made. */
    public boolean mayDifferFrom(CopyPlan plan) {
        return !of(plan).changedFrom(this).isEmpty()
                || (!settings.containsKey(TableSettings.MAX_COLUMNS)
                        && plan.config().originals().containsKey(TableSettings.MAX_COLUMNS));
    }

    /**
     * Refuses a reload that leaves out a stored setting where a slip cannot be undone: it would show masked values to
     * the copy's readers, or drop kept rows. To take one off, a plan must name it.
     */
    public void requireNamedIn(CopyPlan plan, String database) {
        List<String> lacking = Stream.of(TableSettings.DELETES, TableSettings.MASK)
                .filter(name ->
                        settings.containsKey(name) && !plan.config().originals().containsKey(name))
                .toList();
        if (!lacking.isEmpty()) {
            throw TargetException.refused("The tables of " + Json.quote(database) + " were made with "
                    + String.join(", ", lacking) + ", which this reload leaves out. Give all of the copy's options."
                    + " To take a setting off, set it to its default: "
                    + String.join(" ", Lists.transform(lacking, name -> name + "=" + plan.text(name))));
        }
    }

    /** Refuses to go on with other settings than those that the database's tables were made with. */
    public void require(ShapeSettings stored, String database) {
        for (String name : changedFrom(stored)) {
            String old = stored.settings.get(name);
            String shown = name.equals(TRANSFORM) ? OptionNames.TRANSFORM : name;
            String made = old == null
                    ? shown + " unset"
                    : HASH.matcher(old).matches() ? "another " + shown : shown + " " + Json.quote(old);
            throw TargetException.refused("The tables of " + Json.quote(database) + " were made with " + made
                    + ". Keep to that, or apply the change with " + OptionNames.RELOAD + ".");
        }
    }
}
