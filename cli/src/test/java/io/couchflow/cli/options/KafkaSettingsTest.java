// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.options;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaSettingsTest {
    @Test
    void aFileThatWindowsSavedIsReadAndTheOptionWins(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("client.properties"), "\uFEFFclient.id = café \r\ncatalog.bootstrap.servers=a:1\r\n");

        assertThat(KafkaSettings.of("", file)).isEqualTo(Map.of("client.id", "café", "bootstrap.servers", "a:1"));
        assertThat(KafkaSettings.of(" b:2", file)).containsEntry("bootstrap.servers", "b:2");
    }
}
