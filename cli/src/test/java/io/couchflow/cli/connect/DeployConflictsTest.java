// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeployConflictsTest {
    private final Payload postgresql = new Payload("p", Payload.template("postgresql-sink"));
    private final Payload mysql = new Payload("m", Payload.template("mysql-sink"));

    @Test
    void aSourceOfRowsIsNotReplacedByOneOfDocuments() {
        assertThat(find(source("RouteDocument"), source("FlattenDocument")))
                .singleElement()
                .asString()
                .contains("hold rows", "--name");
        assertThat(find(source("FlattenDocument"), source("FlattenDocument"))).isEmpty();
        assertThat(find(source("RouteDocument"), new Payload("s", Payload.template("couchdb-source"))))
                .isEmpty();
    }

    @Test
    void debeziumsSinkIsNotAddedForASecondKindOfDatabase() {
        assertThat(find(mysql, postgresql)).singleElement().asString().contains("\"m\" and \"p\"", "column types");
        assertThat(find(mysql, mysql, postgresql))
                .as("one that is there already")
                .isEmpty();
        assertThat(find(new Payload("q", postgresql.config()), postgresql)).isEmpty();
        assertThat(find(new Payload("p", mysql.config()), postgresql)).isEmpty();
        assertThat(find(new Payload("c", Payload.template("confluent-mysql-sink")), postgresql))
                .isEmpty();
    }

    private static Payload source(String transform) {
        Map<String, String> config = Payload.template("couchdb-source");
        config.putAll(Map.of("transforms", "t", "transforms.t.type", "io.couchflow.smt." + transform));
        return new Payload("s", config);
    }

    private static List<String> find(Payload payload, Payload... existing) {
        return DeployConflicts.find(
                List.of(payload),
                Stream.of(existing).map(one -> Connector.unstarted(one, "")).toList());
    }
}
