// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.jr.ob.JSON;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.Database;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The shipped source under a selector, copying into one topic. For a repair or a reload it only resumes. */
final class ConnectCopy implements RunningCopy {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Deployment deployment;
    private final Database database;
    private final Map<String, String> config;
    private int topics;
    private String connector;

    ConnectCopy(Deployment deployment, CouchDbClient server, Database database) {
        this.deployment = deployment;
        this.database = database;
        config = deployment.couchDbSource(database);
        config.remove("split.field");
        config.putAll(Map.of(
                "couchdb.url", server.url(),
                "couchdb.password", server.password(),
                "couchdb.selector", Oracle.SELECTOR));
    }

    @Override
    public void stop() {
        if (connector != null) {
            deployment.stop(connector);
        }
    }

    @Override
    public void start(Move move) {
        if (move == Move.STARTS_FRESH) {
            config.put("topic.prefix", deployment.prefix + ++topics + "_");
            connector = deployment.deploy(config);
        } else {
            deployment.request("PUT", connector + "/resume", null);
        }
    }

    @Override
    public void check() {
        assertThat(deployment.status(connector).findValuesAsText("trace"))
                .as("%s", this)
                .isEmpty();
    }

    @Override
    public boolean hasProbe(String id) {
        return latest().containsKey(id);
    }

    @Override
    public List<String> differences(Oracle oracle) {
        Map<String, JsonNode> actual = Maps.transformValues(latest(), ConnectCopy::parse);
        Map<String, JsonNode> expected = oracle.selected();
        return Sets.union(expected.keySet(), actual.keySet()).stream()
                .filter(id -> !Objects.equals(expected.get(id), actual.get(id)))
                .map(id -> id + " is " + actual.get(id) + ", not " + expected.get(id))
                .toList();
    }

    @Override
    public String toString() {
        return "The connector";
    }

    private Map<String, String> latest() {
        return Topics.latest(config.get("topic.prefix") + database.name());
    }

    private static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
