// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.couchflow.feed.Change;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.testkit.GatewayDatabase;
import io.couchflow.testkit.SyncGateway;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import okhttp3.HttpUrl;
import org.apache.kafka.common.config.AbstractConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only the fake can show, and whether it is true to a real gateway. */
class FakeGatewayTest extends GatewayFixture {
    @Override
    SyncGateway gateway() {
        return SyncGateway.fake();
    }

    @Test
    void aLateWriteTakesTheOffsetBackAndIsNotLost() throws Exception {
        db.put("a");
        db.command("_skip");
        db.put("c");
        db.command("_skip");
        db.put("e");
        assertThat(drainRowByRow(asAdmin(""))).extracting(Change::seq).containsExactly("1", "1::3", "1::5");

        db.write(db.name(), List.of("{\"_id\":\"b\",\"late\":2}"));
        assertThat(drainRowByRow(asAdmin(""))).extracting(Change::seq).containsExactly("2", "3", "3::5");
        db.write(db.name(), List.of("{\"_id\":\"d\",\"late\":4}"));
        assertThat(drainRowByRow(asAdmin(""))).extracting(Change::seq).containsExactly("4", "5");

        assertThat(copy.revisions).isEqualTo(db.revisions(db.name()));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void theFakeSendsTheRowsThatARealGatewayDoes(int seed) throws Exception {
        assumeTrue(SyncGateway.real().isPresent(), "SYNC_GATEWAY_URL names no real gateway");

        assertThat(rows(SyncGateway.fake(), seed))
                .isEqualTo(rows(SyncGateway.real().orElseThrow(), seed));
    }

    /** A user's feed through random writes and grants, without the numbers and hashes that each server makes up. */
    private List<String> rows(SyncGateway server, int seed) throws InterruptedException {
        Random random = new Random(seed);
        Supplier<Stream<String>> some = () -> Stream.of("a", "b", "c").filter(channel -> random.nextBoolean());
        AbstractConfig config = new AbstractConfig(
                GatewaySettings.definition(), with(asUser(""), "syncgateway.url", server.url()), false);
        List<String> rows = new ArrayList<>();
        try (GatewayDatabase database = server.createDatabase();
                GatewayClient port = new GatewayClient(new GatewaySettings(config).http())) {
            RemoteKeyspace keyspace = new RemoteKeyspace(port, database.name(), List.of());
            String since = "0";
            for (int round = 0; round < 8; round++) {
                for (int step = 0; step < 8; step++) {
                    String id = "d" + random.nextInt(8);
                    if (step == 4) {
                        database.grant(Stream.concat(Stream.of("round" + round), some.get())
                                .toArray(String[]::new));
                    } else if (random.nextInt(4) == 0
                            && database.revisions(database.name()).containsKey(id)) {
                        database.delete(id);
                    } else {
                        database.put(id, some.get().toArray(String[]::new));
                    }
                }
                HttpUrl.Builder url = keyspace.changesUrl(since, 100)
                        .addQueryParameter("include_docs", "true")
                        .addQueryParameter("request_plus", "true");
                ChangeRows page = keyspace.changes(url, port.settings.defaultLimits());
                page.rows.forEach(row -> rows.add(describe(row)));
                since = page.lastSeq;
            }
        }
        return rows;
    }

    private static String describe(ChangeRow row) {
        Change change = row.change();
        String body = change.json() == null ? "no body" : Copy.text(change).contains("_removed") ? "stub" : "body";
        String what = ChannelVisibility.isRevoked(row)
                ? "revoked"
                : "deleted " + row.deleted() + ", removed " + new TreeSet<>(ChannelVisibility.removed(row));
        return String.join(", ", row.id(), change.seq().replaceAll("\\d+", "n"), what, body);
    }
}
