// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.plugin.Release;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Java API as other Maven projects get it. */
class LibraryIT {
    private static final String WITHOUT_OPTIONAL_PARTS = """
            import io.couchflow.copy.Couchflow;
            import io.couchflow.errors.MissingDependencyException;
            import java.nio.file.*;
            import java.util.*;

            public class Optionals {
                public static void main(String[] args) throws Exception {
                    Path script = Files.writeString(Path.of("same.js"), "doc => doc");
                    String url = System.getenv("COUCH_URL");
                    for (Couchflow.Builder builder : List.of(
                            Couchflow.fromCouchDb(url, args).transform(script),
                            Couchflow.fromCouchDb(url, args).set("couchdb.view", "a/b"),
                            Couchflow.fromCouchDb(url, args).output("postgresql://127.0.0.1:1/a"),
                            Couchflow.fromCouchDb(url, args).output("mysql://127.0.0.1:1/a"),
                            Couchflow.fromCouchDb(url, args).set("couchdb.selector", "{\\"total\\": 5}"))) {
                        try (Couchflow copy = builder.start()) {
                            copy.awaitCaughtUp(java.time.Duration.ofMinutes(1));
                            System.out.println(copy.query("SELECT id FROM " + args[0]));
                        } catch (MissingDependencyException e) {
                            System.out.println(e.getMessage());
                        }
                    }
                }
            }
            """;

    @TempDir
    private Path folder;

    @Test
    void theDocumentedExampleBuildsAndRunsWithoutWhatOnlyTheCommandNeeds() throws Exception {
        Database shop = CouchDb.shared().createDatabase();
        shop.put(
                "{\"_id\":\"o1\",\"type\":\"order\",\"total\":150}", "{\"_id\":\"o2\",\"type\":\"order\",\"total\":5}");
        String page = Files.readString(Project.ROOT.resolve("docs/java-api.md"));
        write(
                "example/src/main/java/Example.java",
                first("```java\n(.*?)```", page).replace("shop", shop.name()));
        write("example/src/main/java/Optionals.java", WITHOUT_OPTIONAL_PARTS);
        writePom("example", "<dependencies>" + first("```xml\n(.*?)```", page) + "</dependencies>");
        writePom(
                "old",
                "<dependencies><dependency><groupId>io.couchflow</groupId><artifactId>couchflow-cli</artifactId>"
                        + "<version>" + Release.VERSION + "</version></dependency></dependencies>");
        writePom(".", "<packaging>pom</packaging><modules><module>example</module><module>old</module></modules>");

        String root = Files.readString(Project.ROOT.resolve("pom.xml"));
        run(
                "mvn",
                "-B",
                "-q",
                "-Dmaven.repo.local=" + repositoryWithCouchflow(root),
                "-Dmaven.compiler.release=17",
                "-Dmdep.outputFile=classpath",
                goal(root, "compiler", "compile"),
                goal(root, "dependency", "build-classpath"));

        String library = Files.readString(folder.resolve("example/classpath"));
        assertThat(jars(library))
                .contains("couchflow-copy", "sqlite-jdbc")
                .doesNotContain("couchflow-cli", "picocli", "progressbar", "postgresql", "mariadb-java-client")
                .doesNotContain("couchflow-javascript", "js-language", "polyglot", "java-client");
        assertThat(jars(library))
                .filteredOn(jar -> jar.matches(".*(slf4j|log4j|logback).*"))
                .containsExactly("slf4j-api");
        assertThat(jars(Files.readString(folder.resolve("old/classpath"))))
                .containsAll(jars(library))
                .contains("postgresql", "mariadb-java-client", "couchflow-javascript", "js-language")
                .doesNotContain("slf4j-nop");

        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classpath = "example/target/classes" + File.pathSeparator + library;
        assertThat(run(java, "-cp", classpath, "Example"))
                .endsWith("{id=o1, total=150.0}\n")
                .doesNotContain("o2");
        assertThat(run(java, "-cp", classpath, "Optionals", shop.name()))
                .containsSubsequence(
                        "The transform option needs io.couchflow:couchflow-javascript.",
                        "couchdb.view needs io.couchflow:couchflow-javascript.",
                        "needs org.postgresql:postgresql.",
                        "needs org.mariadb.jdbc:mariadb-java-client.",
                        "[{id=o2}]");
    }

    /** This build's artifacts, and links to everyone else's in the usual local repository. */
    private Path repositoryWithCouchflow(String rootPom) throws IOException {
        Path usual = Path.of(System.getProperty("localRepository"));
        Path repository = folder.resolve("repository");
        Files.createDirectories(repository.resolve("io/couchflow"));
        for (Path parent : List.of(usual, usual.resolve("io"))) {
            for (Path group : Project.list(parent.toString())) {
                Path link = repository.resolve(usual.relativize(group));
                if (!Files.exists(link)) {
                    Files.createSymbolicLink(link, group);
                }
            }
        }
        install(Project.ROOT, "couchflow", repository);
        for (MatchResult module : Pattern.compile("<module>(.*)</module>")
                .matcher(rootPom)
                .results()
                .toList()) {
            Path home = Project.ROOT.resolve(module.group(1));
            install(home, "couchflow-" + home.getFileName(), repository);
        }
        return repository;
    }

    private static void install(Path module, String artifact, Path repository) throws IOException {
        Path version = Files.createDirectories(repository.resolve("io/couchflow/" + artifact + "/" + Release.VERSION));
        String name = artifact + "-" + Release.VERSION;
        Files.copy(module.resolve("pom.xml"), version.resolve(name + ".pom"));
        Path jar = module.resolve("target/" + name + ".jar");
        if (Files.exists(jar)) {
            Files.copy(jar, version.resolve(jar.getFileName()));
        }
    }

    /** In the version that this build uses, which needs no download. */
    private static String goal(String rootPom, String plugin, String goal) {
        String artifact = "maven-" + plugin + "-plugin";
        String version = first(artifact + "</artifactId>\\s*<version>(.*?)<", rootPom);
        return String.join(":", "org.apache.maven.plugins", artifact, version, goal);
    }

    private static List<String> jars(String classpath) {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(classpath)
                .map(jar -> Path.of(jar).getParent().getParent().getFileName().toString())
                .toList();
    }

    private static String first(String regex, String text) {
        return Pattern.compile(regex, Pattern.DOTALL)
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    private void writePom(String module, String content) throws IOException {
        write(
                module + "/pom.xml",
                "<project><modelVersion>4.0.0</modelVersion><groupId>com.example</groupId><artifactId>app-" + module
                        + "</artifactId><version>1</version>" + content + "</project>");
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).normalize().getParent());
        Files.writeString(folder.resolve(name), text);
    }

    private String run(String... command) throws IOException, InterruptedException {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().put("COUCH_URL", CouchDb.shared().urlWithCredentials());
        builder.environment().merge("MAVEN_OPTS", " -XX:TieredStopAtLevel=1", String::concat);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
