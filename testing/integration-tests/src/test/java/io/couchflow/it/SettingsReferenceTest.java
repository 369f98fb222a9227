// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.settings.Validators;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.common.config.types.Password;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each plugin's page lists its settings as its {@link ConfigDef} does. With {@code -Dregenerate}, this writes them. */
class SettingsReferenceTest {
    private static final String END = "<!-- end of generated settings -->";

    static Set<String> plugins() {
        return Plugins.definitions().keySet();
    }

    @ParameterizedTest
    @MethodSource("plugins")
    void onePageHasAllItsSettings(String plugin) throws IOException {
        Pattern section = Pattern.compile(
                "(<!-- settings of " + Pattern.quote(plugin) + "(?: from (\\S+))? -->\n).*?" + END, Pattern.DOTALL);
        List<Path> pages = new ArrayList<>();
        for (Path page : Project.list("docs")) {
            if (page.toString().endsWith(".md")
                    && section.matcher(Files.readString(page)).find()) {
                pages.add(page);
            }
        }
        assertThat(pages).as("the pages with <!-- settings of %s -->", plugin).hasSize(1);

        Path page = pages.get(0);
        String generated = fill(
                section.matcher(Files.readString(page)), Plugins.definitions().get(plugin));
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(page, generated);
        }
        assertThat(page).as("Run: mvn -Dquick -Dregenerate test").hasContent(generated);
    }

    @Test
    void everySettingIsDescribed() {
        assertThat(Plugins.definitions().values())
                .flatMap(definition -> definition.configKeys().values())
                .allSatisfy(key -> assertThat(key.documentation).as(key.name).endsWith("."));
    }

    /** The first section starts at the first setting. Each runs up to the setting that the next one names. */
    private static String fill(Matcher sections, ConfigDef definition) {
        List<ConfigKey> keys = List.copyOf(definition.configKeys().values());
        List<String> names = List.copyOf(definition.configKeys().keySet());
        List<Integer> starts = new ArrayList<>(List.of(0));
        sections.results().skip(1).forEach(section -> starts.add(names.indexOf(section.group(2))));
        starts.add(names.size());
        assertThat(starts).as("where the sections start among %s", names).isSorted();
        return sections.replaceAll(section -> Matcher.quoteReplacement(
                section.group(1) + table(keys.subList(starts.remove(0), starts.get(0))) + END));
    }

    private static String table(List<ConfigKey> keys) {
        return keys.stream()
                .map(key -> "| `" + key.name + "` | " + defaultOf(key) + " | " + cell(key.documentation + range(key))
                        + " |\n")
                .collect(joining("", "\n| Setting | Default | Meaning |\n|---|---|---|\n", "\n"));
    }

    private static String defaultOf(ConfigKey key) {
        if (!key.hasDefault()) {
            return "required";
        }
        String text = key.defaultValue instanceof Password secret
                ? secret.value()
                : ConfigDef.convertToString(key.defaultValue, key.type);
        return text == null || text.isEmpty() ? "" : "`" + cell(text) + "`";
    }

    private static String range(ConfigKey key) {
        return key.validator instanceof Validators.Range range && range.max() < Long.MAX_VALUE
                ? " From " + range.min() + " to " + range.max() + "."
                : "";
    }

    private static String cell(String text) {
        return text.replace("|", "\\|");
    }
}
