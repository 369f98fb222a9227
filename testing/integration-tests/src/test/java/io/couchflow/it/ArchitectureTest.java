// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The directions that docs/architecture.md describes. */
class ArchitectureTest {
    /** The modules whose classes each module may use, beside plugin-base's. */
    private static final Map<String, Set<String>> MAY_USE = Map.ofEntries(
            Map.entry("plugin-base", Set.of()),
            Map.entry("http", Set.of()),
            Map.entry("javascript", Set.of()),
            Map.entry("tables", Set.of()),
            Map.entry("sql", Set.of("tables")),
            Map.entry("feed", Set.of("tables", "http")),
            Map.entry("couchdb-connection", Set.of("http")),
            Map.entry("couchbase-connection", Set.of()),
            Map.entry("sink", Set.of()),
            Map.entry("copy", Set.of("feed", "tables", "sql", "http", "script-smt")),
            Map.entry("couchdb-source-connector", Set.of("feed", "tables", "http", "couchdb-connection", "javascript")),
            Map.entry("couchbase-source-connector", Set.of("feed", "tables", "http", "couchbase-connection")),
            Map.entry("couchdb-sink-connector", Set.of("sink", "http", "couchdb-connection")),
            Map.entry("couchbase-sink-connector", Set.of("sink", "couchbase-connection")),
            Map.entry("flatten-smt", Set.of("tables")),
            Map.entry("script-smt", Set.of("javascript")),
            Map.entry(
                    "cli",
                    Set.of(
                            "copy",
                            "feed",
                            "tables",
                            "sql",
                            "http",
                            "couchdb-connection",
                            "couchdb-source-connector",
                            "couchbase-source-connector")));

    private static final List<Path> MODULES = Stream.of("", "libraries")
            .flatMap(folder -> Project.list(folder).stream())
            .filter(module -> Files.exists(module.resolve("src/main/java")))
            .toList();
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importPaths(MODULES.stream()
                    .map(module -> module.resolve("target/classes"))
                    .toList());

    @Test
    void aModuleUsesOnlyThoseBelowIt() {
        assertThat(PRODUCT.stream().map(ArchitectureTest::module).distinct())
                .containsExactlyInAnyOrderElementsOf(MAY_USE.keySet());
        assertThat(PRODUCT.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> PRODUCT.contain(use.getTargetClass().getName()))
                        .filter(use -> !mayUse(module(use.getOriginClass()), module(use.getTargetClass()))))
                .isEmpty();
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("io.couchflow.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void onlyTheCommandKnowsOfOptionsAndTheTerminal() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.couchflow.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("picocli..", "me.tongfei..")
                .orShould()
                .accessField(System.class, "out")
                .check(PRODUCT);
    }

    @Test
    void tablesKnowsNoSqlAndTheReaderNoConnect() {
        noClasses()
                .that()
                .resideInAnyPackage("io.couchflow.tables..", "io.couchflow.feed")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "org.apache.kafka.connect..")
                .check(PRODUCT);
    }

    @Test
    void nothingPausesASharedWorkerToCollectGarbage() {
        noClasses()
                .should()
                .callMethod(System.class, "gc")
                .orShould()
                .callMethod(Runtime.class, "gc")
                .check(PRODUCT);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(PRODUCT.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .collect(groupingBy(JavaClass::getSimpleName))
                        .values())
                .allSatisfy(namesakes -> assertThat(namesakes).hasSize(1));
    }

    private static boolean mayUse(String user, String used) {
        return used.equals(user)
                || used.equals("plugin-base")
                || MAY_USE.get(user).contains(used);
    }

    private static String module(JavaClass type) {
        return type.getSource().orElseThrow().getUri().getPath().replaceFirst(".*/([^/]+)/target/classes/.*", "$1");
    }
}
