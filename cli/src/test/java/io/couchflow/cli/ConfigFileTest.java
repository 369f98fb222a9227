// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.couchflow.cli.config.ConfigFile;
import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ConfigFileTest {
    private static final Map<String, String> ENVIRONMENT = Map.of("SECRET", "hunter2$1\\", "DB", "shop", "EMPTY", "");

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "db=shop,crm\nsplit=größe\nonce=true\nmax.columns=5\n",
                "\uFEFFdb=shop,crm\r\nsplit=größe\r\nonce=true\r\nmax.columns=5",
                "# a \\\n\n\u00a0 DB = shop,crm  \n! b\nSplit:\tgröße\u00a0\nonce TRUE\nMax.Columns=5\nsync-gateway=false\n",
                "database=${env:DB},\\\n    crm\rsplit=gr\\u00f6\\u00dfe\ronce=true\ronce=true\rmax.columns=5\r"
            })
    void aFileMeansTheSameHoweverItIsTyped(String text) throws IOException {
        assertThat(arguments(text))
                .containsExactly("--database=shop,crm", "--split=größe", "--once", "--set=max.columns=5");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            db-regex=tenant-\\d+                  | line 2: It has a single backslash
            output=C:\\temp\\new.sqlite           | line 2: It has a single backslash
            output=C:\\users\\shop.sqlite         | line 2: It has a single backslash
            split=type\\                          | line 2: It ends in a backslash
            `split=type,\\ `                      | line 2: It has a single backslash
            split=type # hunter2                  | line 2: It seems to end in a comment
            split=type ; hunter2                  | line 2: It seems to end in a comment
            split=type;                           | line 2: It seems to end in a comment
            couchdb.password="hunter2"            | line 2: Its value is in quotes
            split = 'type'                        | line 2: Its value is in quotes
            split=“type”                          | line 2: Its value is in quotes
            split == type                         | line 2: It has more than one sign
            split=ty\u200bpe                      | line 2: It has an invisible character
            query={"a":"b\u00a0c"}                 | line 2: It has an invisible character or a no-break space
            database=crm                          | line 2: "database" is set already, in
            couchdb.databases=crm                 | line 2: "couchdb.databases" is set already, in
            spilt=type                            | line 2: There is no key "spilt". The nearest is "split".
            --split=type                          | line 2: There is no key "--split". The nearest is "split".
            max.column=5                          | The nearest is "max.columns".
            hunter2                               | line 2: There is no key of that name.
            [couchflow]                           | line 2: There is no key of that name.
            config=other.properties               | line 2: There is no key
            repair=true                           | line 2: There is no key
            once=yes                              | line 2: once takes true or false.
            once                                  | line 2: once takes true or false.
            reset=true                            | line 2: reset would drop the tables at every start.
            output=~/shop.sqlite                  | line 2: Only a shell knows ~.
            output=$HOME/shop.sqlite              | line 2: A reference is
            split=${FIELD}                        | line 2: A reference is
            couchdb.password=${env:hunter2        | line 2: A reference is
            split=${env:UNSET}                    | line 2: The variable "UNSET" is missing or empty.
            split=${env:EMPTY}                    | line 2: The variable "EMPTY" is missing or empty.
            split=${file:none.properties:a}       | none.properties": it does not exist.
            split=${file:copy.properties:a}       | line 2: "a" in
            url=                                  | copy.properties": Expected parameter for option --url.
            output=                               | copy.properties": Expected parameter for option --output.
            output=postgres                       | takes a SQLite file's path
            view=http://ann:hunter2@host          | copy.properties": --view was given what looks like a password
            syncgateway.timeout=5s                | There is no setting "syncgateway.timeout" for this source.
            """)
    void whatWouldBeMisreadIsRefusedWithItsCause(String line, String cause) throws IOException {
        assertRefused(write("db=shop\n" + line + "\nverbose=false\n"), cause);
    }

    @Test
    void utf16AndAnEmptyFileAreRefused() throws IOException {
        assertRefused(write("\r\n"), "is empty");
        for (Map.Entry<Charset, String> form :
                Map.of(UTF_16, "is not UTF-8", UTF_16LE, "as UTF-8").entrySet()) {
            assertRefused(Files.writeString(folder.resolve("wide"), "db=shop\r\n", form.getKey()), form.getValue());
        }
    }

    @Test
    void anyValueThatJavaStoresIsReadBackOrRefused() throws IOException {
        Random random = new Random(18);
        String signs = "ab\\:=#!;/\"' é{}";
        int read = 0;
        for (int i = 0; i < 60; i++) {
            String value = "x"
                    + random.ints(6, 0, signs.length())
                            .mapToObj(at -> signs.substring(at, at + 1))
                            .reduce("", String::concat)
                    + "y";
            Properties properties = new Properties();
            properties.setProperty("db-regex", value);
            StringWriter text = new StringWriter();
            properties.store(text, "A comment");
            if (value.matches(".* (;|//).*")) {
                assertRefused(write(text.toString()), "comment");
            } else {
                assertThat(arguments(text.toString())).containsExactly("--db-regex=" + value);
                read++;
            }
        }
        assertThat(read).isGreaterThan(50);
    }

    @Test
    void theJoinersOfEmojiStay() throws IOException {
        assertThat(arguments("split=👨\u200d🔧")).containsExactly("--split=👨\u200d🔧");
    }

    @Test
    void secretsAndPathsAreFoundBesideTheFile() throws IOException {
        Files.writeString(folder.resolve("secrets"), "\uFEFFuser=ann #1\r\n");
        Files.writeString(folder.resolve("token"), "abc\n");
        assertThat(arguments("""
                couchdb.password=${env:SECRET}
                couchdb.username=${file:secrets:user}
                couchdb.bearer.token=${directory:.:token}
                couchdb.tls.ca.file=ca.pem
                transform=tidy.js
                output=shop.sqlite
                metaschema=/etc/views.json
                """))
                .containsExactly(
                        "--set=couchdb.password=hunter2$1\\",
                        "--set=couchdb.username=ann #1",
                        "--set=couchdb.bearer.token=abc",
                        "--set=couchdb.tls.ca.file=" + folder.resolve("ca.pem"),
                        "--transform=" + folder.resolve("tidy.js"),
                        "--output=" + folder.resolve("shop.sqlite"),
                        "--metaschema=/etc/views.json");
    }

    @Test
    void theCommandLineWinsUnderAnySpelling() throws IOException {
        String text = "db=shop\nsplit=type\ncouchdb.url=${env:UNSET}\nverbose=true\nexclude=a\nmax.columns=5\n";
        assertThat(arguments(
                        text,
                        "-db",
                        "crm",
                        "--set",
                        "Split.Field=kind",
                        "-u",
                        "x",
                        "--no-verbose",
                        "--set",
                        "exclude=b"))
                .containsExactly("--set=max.columns=5");
    }

    @Test
    void aSubcommandTakesTheKeysThatItHasAUseFor() throws IOException {
        String text = "db=shop\ncouchdb.password=${env:SECRET}\nonce=true\nverbose=false\noutput=/data/shop.sqlite\n";
        assertThat(arguments(text, "schema")).containsExactly("--database=shop", "--output=/data/shop.sqlite");
        assertThat(arguments(text + "wait=1s", "verify"))
                .containsExactly(
                        "--database=shop",
                        "--set=couchdb.password=hunter2$1\\",
                        "--output=/data/shop.sqlite",
                        "--wait=1s");
    }

    @Test
    void aPayloadLeavesTheReferencesOfSecretsToTheWorkers() throws IOException {
        Path file = write("""
                url=http://admin@couchdb:5984
                couchdb.password=${env:SECRET}
                db=${env:DB}
                split=
                output=postgresql://me:${file:/run/secrets/db:password}@postgres/warehouse
                bootstrap-servers=kafka:9092
                """);
        Run run = Run.with(ENVIRONMENT, "config", "--config", file.toString());
        run.succeeded();
        assertThat(run.out())
                .contains(
                        "\"couchdb.databases\": \"shop\"",
                        "\"couchdb.password\": \"${env:SECRET}\"",
                        "\"connection.password\": \"${file:/run/secrets/db:password}\"")
                .doesNotContain("hunter2", "split.field");
    }

    private static void assertRefused(Path file, String cause) {
        Run run = Run.with(ENVIRONMENT, "--config", file.toString());
        assertThat(run.exitCode()).as(run.err()).isEqualTo(ExitCode.USAGE);
        assertThat(run.err()).hasLineCount(1).contains(cause).doesNotContain("hunter2");
    }

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("copy.properties"), text);
    }

    private List<String> arguments(String text, String... commandLine) throws IOException {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        CommandLine command = Iterables.getLast(Main.parser(
                        new Console(nowhere, nowhere, Map.of()),
                        name -> Stream.of(commandLine).anyMatch(name::equals))
                .parseArgs(commandLine)
                .asCommandLineList());
        return new ConfigFile(write(text), command.getParseResult(), ENVIRONMENT).arguments();
    }
}
