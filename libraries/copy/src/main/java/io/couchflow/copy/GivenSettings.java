// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.collect.Sets;
import io.couchflow.errors.SettingsException;
import io.couchflow.feed.SourceType;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import io.couchflow.tables.TableSettings;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;

/** Collects the settings that a user gives. Lists add up, and a second value for anything else is refused. */
public final class GivenSettings {
    static final String CATALOG_PREFIX = "catalog.";

    /** Besides passwords, these may hold a login, and no message shows them. */
    private static final Pattern FREE_TEXT = Pattern.compile(".*\\.(url|proxy|selector|ids|regex|pattern)");

    private final ConfigDef definition;
    private final String urlSetting;
    private final Set<String> lists;
    /** Their values come from the data, where a name may look like a login. */
    private final Set<String> dataNames;

    private final Map<String, String> settings = new TreeMap<>();

    public GivenSettings(SourceType source) {
        definition = CopyPlan.definition(source);
        urlSetting = source.urlSetting();
        dataNames = Sets.union(
                source.settingsWith(SourceType.Trait.DATA_NAMES),
                Set.of(TableSettings.COLUMNS, TableSettings.EXCLUDE, TableSettings.MASK, TableSettings.SPLIT_FIELD));
        lists = Sets.union(dataNames, Set.of(source.databasesSetting()));
    }

    public void add(String givenName, String givenValue) {
        String name = givenName.strip().toLowerCase(Locale.ROOT);
        ConfigDef.ConfigKey key = definition.configKeys().get(name);
        if (key == null && !name.startsWith(CATALOG_PREFIX)) {
            throw unknown(name);
        }
        String subject = key == null ? "A " + CATALOG_PREFIX + "* setting" : name;
        String value = UserText.requireWhole(subject, givenValue).strip();
        if (dataNames.contains(name)) {
            UserText.refuseUrlWithLogin(subject, value);
        } else if (key != null
                && key.type != ConfigDef.Type.PASSWORD
                && !FREE_TEXT.matcher(name).matches()) {
            UserText.refuseCredentials(subject, value);
        }
        if (name.equals(urlSetting)) {
            // Messages show what follows the login.
            UserText.refuseCredentials(subject, value.substring(value.lastIndexOf('@') + 1));
        }
        String earlier = settings.putIfAbsent(name, value);
        if (earlier == null || earlier.equals(value)) {
            return;
        }
        if (!lists.contains(name)) {
            throw new SettingsException(subject + " is given twice, with different values. It takes one.");
        }
        settings.put(name, earlier.isEmpty() ? value : earlier + "," + value);
    }

    /** Whether some kind of source takes a setting of this name. */
    public static boolean isKnown(String name) {
        return name.startsWith(CATALOG_PREFIX) || allNames().contains(name);
    }

    public static List<String> allNames() {
        return SourceType.all().stream()
                .flatMap(source -> CopyPlan.definition(source).names().stream())
                .toList();
    }

    public boolean has(String name) {
        return settings.containsKey(name);
    }

    /** The key of the masks comes from the environment, unless it was given. */
    public Map<String, String> toMap(Map<String, String> environment) {
        if (has(TableSettings.MASK_KEY) && !has(TableSettings.MASK)) {
            throw new SettingsException(TableSettings.MASK_KEY + " does nothing without " + TableSettings.MASK + ".");
        }
        Map<String, String> all = new TreeMap<>(settings);
        all.computeIfAbsent(TableSettings.MASK_KEY, name -> environment.get(TableSettings.MASK_KEY_VARIABLE));
        return all;
    }

    /** What stands in the place of a name may be a secret, so it is shown only if it is close to a real one. */
    private SettingsException unknown(String name) {
        String shown = Spelling.isMisspelt(name, allNames()) ? Json.quote(name) : "of that name";
        return new SettingsException(
                "There is no setting " + shown + " for this source." + Spelling.nearest(definition.names(), name));
    }
}
