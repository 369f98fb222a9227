// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.common.base.CharMatcher;
import io.couchflow.copy.UserFile;
import io.couchflow.errors.InputException;
import io.couchflow.errors.SettingsException;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.Declaration;
import io.couchflow.tables.flatten.Redactor;
import java.io.IOException;
import java.io.StringReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigException;

/** A text is refused with an explanation, or means one thing: as a config file, as paths and as {@code columns}. */
class SettingsFuzzTest {
    @FuzzTest(maxDuration = "60s")
    void text(byte[] input) throws IOException {
        String text = new String(input, UTF_8);
        configFile(text);
        paths(text);
        columns(text);
    }

    /** A file that is taken means what it would to a worker, but for white space at the ends. */
    private static void configFile(String text) throws IOException {
        Map<String, String> read = new HashMap<>();
        try {
            PropertyLine.readAll(new UserFile("file", text)).forEach(line -> read.put(line.key(), line.value()));
        } catch (ConfigException | SettingsException refused) {
            assertThat(refused).hasMessageMatching("\"+.?file.*").message().doesNotContain("secret");
            return;
        }
        // Any white space indents a line. To Properties, a no-break space is text.
        String unindented =
                text.lines().map(CharMatcher.whitespace()::trimLeadingFrom).collect(Collectors.joining("\n"));
        Map<String, String> expected = new HashMap<>();
        new Properties() {
            @Override
            public synchronized Object put(Object key, Object value) {
                return expected.put(trim(key), trim(value));
            }
        }.load(new StringReader(unindented));
        assertThat(read).isEqualTo(expected);
    }

    /** A record's header carries its masks as text, which must give the same masks again. */
    private static void paths(String text) {
        List<FieldPath> masks;
        try {
            masks = Redactor.parseMasks(text);
        } catch (InputException refused) {
            return;
        }
        assertThat(masks).allMatch(mask -> mask.covers(mask));
        // A path's text cannot show a key that ends in a backslash.
        if (masks.stream().flatMap(mask -> mask.keys().stream()).anyMatch(key -> key.endsWith("\\"))) {
            return;
        }
        assertThat(Redactor.parseMasks(masks.stream().map(FieldPath::toString).collect(Collectors.joining(","))))
                .isEqualTo(masks);
    }

    /** Settings are compared in their normal form, so that must declare the same. */
    private static void columns(String text) {
        List<Declaration> declared;
        try {
            declared = ColumnRules.parseDeclarations(text);
        } catch (InputException refused) {
            return;
        }
        assertThat(ColumnRules.parseDeclarations(Declaration.normalize(text))).hasToString(declared.toString());
    }

    private static String trim(Object text) {
        return CharMatcher.whitespace().trimFrom(text.toString());
    }
}
