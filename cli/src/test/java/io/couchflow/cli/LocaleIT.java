// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(value = OS.LINUX, disabledReason = "Elsewhere, Java does not read arguments by the locale.")
class LocaleIT {
    private final Database database = CouchDb.shared().createDatabase();

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"LANG=xx_XX.UTF-8", "LANG=C.UTF-8 LC_TIME=xx_XX.UTF-8"})
    void theLauncherPassesTextWholeUnderALocaleThatIsNotInstalled(String locale) throws IOException {
        database.put("{\"_id\":\"a\",\"city\":\"Zürich\"}", "{\"_id\":\"b\",\"city\":\"Bern\"}");

        assertThat(copy(locale + " sh src/main/bin/couchflow")).contains("Caught up");
        assertThat(Run.rows(folder.resolve("copy.sqlite"), database, "SELECT id FROM {t}"))
                .containsExactly("a");
    }

    @Test
    void withoutTheLauncherTextThatIsLostIsRefused() throws IOException {
        assertThat(copy("LC_ALL=C \"$JAVA_HOME/bin/java\" -cp \"$COUCHFLOW_CLASSPATH\" " + Main.class.getName()))
                .contains("Argument 2 has characters that Java could not decode");
    }

    // In a file, since this JVM's own locale decides how it passes arguments.
    private String copy(String command) throws IOException {
        Path script = Files.writeString(
                folder.resolve("copy.sh"), command + " --query '{\"city\":\"Zürich\"}' --once --output \"$1\"");
        ProcessBuilder shell = new ProcessBuilder(
                "sh", script.toString(), folder.resolve("copy.sqlite").toString());
        shell.environment().keySet().removeIf(name -> name.startsWith("LC_"));
        shell.environment()
                .putAll(Map.of(
                        "JAVA_HOME", System.getProperty("java.home"),
                        "COUCHFLOW_CLASSPATH", System.getProperty("java.class.path"),
                        "COUCHFLOW_JAVA_OPTS", "-Djava.io.tmpdir=" + folder,
                        "COUCH_URL", CouchDb.shared().urlWithCredentials(),
                        "COUCH_DATABASE", database.name()));
        return new String(
                shell.redirectErrorStream(true).start().getInputStream().readAllBytes(), UTF_8);
    }
}
