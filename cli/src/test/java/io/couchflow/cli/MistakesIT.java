// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MistakesIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase();

    @TempDir
    private Path folder;

    private Run run(String url, String name, Path output) {
        return Run.of("--url", url, "--db", name, "--once", "--output", output.toString());
    }

    private Run run(String url) {
        return run(url, database.name(), folder.resolve("copy.sqlite"));
    }

    @Test
    void aWrongUrl() throws IOException {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            run("http://admin:hunter2@127.0.0.1:" + notListening.getLocalPort())
                    .failedWith("nothing accepts connections");
        }
        run("admin:hunter2@127.0.0.1").failedWith("couchdb.url: Give an address");
        run(couch.urlWithCredentials() + database.path())
                .failedWith("couchdb.url is the server's address, without a database");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aWrongOrMissingPassword() {
        run(couch.url().replace("://", "://nobody:hunter2@"))
                .failedWith("refused the name or the password of \"nobody\"");
        run(couch.url()).failedWith("Check the user's name and password");
    }

    @Test
    void aClustersTroubleAtTheStartIsNoMistake() {
        try (FaultProxy proxy = FaultProxy.start(couch.url())) {
            String url = proxy.url().replace("://", "://admin:" + couch.password() + "@");
            for (String command : List.of("--once", "verify")) {
                for (int i = 0; i < 12; i++) {
                    proxy.inject(
                            request -> request.contains(database.name()),
                            Fault.reply(412, "{\"error\":\"nodedown\"}", Map.of()));
                }
                Run run = Run.of(command, "--url", url, "--db", database.name(), "--output", folder + "/copy.sqlite");
                run.succeeded();
                assertThat(run.err()).contains("412 \"nodedown\". Trying again");
            }
        }
    }

    @Test
    void aMissingDatabase() {
        run(couch.urlWithCredentials(), "missing", folder.resolve("copy.sqlite"))
                .failedWith("\"missing\" does not exist");
    }

    @Test
    void anOutputThatCannotBeWritten() throws IOException {
        Path text = Files.writeString(folder.resolve("notes.txt"), "not a database\n".repeat(100));
        run(couch.urlWithCredentials(), database.name(), text).failedWith("it is not a SQLite database");
        run(couch.urlWithCredentials(), database.name(), folder).failedWith("it is a folder");
        run(couch.urlWithCredentials(), database.name(), folder.resolve("no/copy.sqlite"))
                .failedWith("its folder does not exist");
        assertThat(text).content().startsWith("not a database");
    }

    @Test
    void malformedJson() {
        try (FaultProxy proxy = FaultProxy.start(couch.url())) {
            proxy.always(
                    request -> request.contains("_changes"),
                    Fault.reply(200, "{\"results\":[{\"id\":hunter2", Map.of()));
            Run.of(
                            "--url",
                            proxy.url().replace("://", "://admin:" + couch.password() + "@"),
                            "--db",
                            database.name(),
                            "--output",
                            folder.resolve("copy.sqlite").toString(),
                            "--set",
                            "retry.timeout=0s")
                    .failedWith("is not valid JSON at byte");
        }
        Run.once(database, folder.resolve("copy.sqlite"), "--query", "{on:true}")
                .failedWith("couchdb.selector: The text is not valid JSON");
    }

    @ParameterizedTest
    @ValueSource(strings = {"config --db", "schema --db", "--db shop --transform", "deploy", "status --interval"})
    void anAddressInTheWrongPlaceIsNotRepeated(String arguments) {
        Run.of((arguments + " http://admin:hunter2@127.0.0.1/shop").split(" ", -1))
                .failedWith(ExitCode.USAGE, "server's address");
    }

    @Test
    void optionsThatContradictEachOther() {
        Run.once(database, folder.resolve("copy.sqlite"), "--query", "{}", "--view", "orders/all")
                .failedWith(ExitCode.USAGE, "alone decides what is sent");
    }

    @Test
    void aCommandBehindItsOptions() {
        Run.of("--db", "shop", "verify").failedWith(ExitCode.USAGE, "verify must be the first argument");
    }

    @Test
    void argumentsThatItDoesNotKnowAreNotRepeated() {
        Run.of("--db", "shop", "--password=hunter2").failedWith("Unknown option --password.");
        Run.of("--db", "shop", "http://admin:hunter2@127.0.0.1").failedWith("no option in front");
        Run.of("--db", "--url=http://admin:hunter2@127.0.0.1").failedWith("Expected parameter");
        Run.of("--db", "shop", "--set", "couchdb.password:hunter2").failedWith("--set");
        Run.of("--db", "shop", "--set", "colums=a").failedWith("no setting \"colums\"");
    }
}
