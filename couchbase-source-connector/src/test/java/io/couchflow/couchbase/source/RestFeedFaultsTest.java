// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.Copy.ids;
import static io.couchflow.errors.ServerException.Remedy.RETRY;
import static io.couchflow.errors.ServerException.Remedy.STOP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.feed.Change;
import io.couchflow.feed.Feed;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers that a healthy gateway on its own does not give, put in by a proxy. */
class RestFeedFaultsTest extends GatewayFixture {
    private static final Predicate<String> CHANGES =
            Pattern.compile("/_changes").asPredicate();
    private static final Predicate<String> INFO = Pattern.compile("/$").asPredicate();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.start(gateway.adminUrl());

    @Test
    void aRowWithoutItsBodyIsFetchedAgain() throws Exception {
        String rev = db.put("../a é");
        proxy.inject(CHANGES, page("1", row("1", "../a é", rev)));

        List<Change> changes = copy.add(proxied("").next(10, false)).changes();

        assertThat(copy.revisions).isEqualTo(Map.of("../a é", rev));
        assertThat(changes).extracting(Change::seq).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theVersionThatGateway4AddsIsAHeaderAndNoField(boolean fetchedAgain) throws Exception {
        String rev = db.put("a");
        String fields = "{\"n\":1.50,\"in\":{\"_cv\":\"1@a\"},\"_id\":\"a\",\"_rev\":\"" + rev + "\"";
        String body = fields + ",\"_cv\":\"18a0c0de00000000@c291+/Nl\"}";
        String row = row("1", "a", rev);
        proxy.inject(CHANGES, page("1", fetchedAgain ? row : "{\"doc\":" + body + "," + row.substring(1)));
        proxy.inject(
                request -> request.contains("_bulk_get"),
                Fault.reply(
                        200,
                        "--b\r\nContent-Type: application/json\r\n\r\n" + body + "\r\n--b--",
                        Map.of("Content-Type", "multipart/mixed; boundary=b")));

        Change change = proxied("").next(10, false).changes().get(0);

        assertThat(Copy.text(change)).isEqualTo(fields + "}");
        assertThat(change.headers()).isEqualTo(Map.of("couchflow.sync.cv", "18a0c0de00000000@c291+/Nl"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"resume.pdf\"", "\"ada@example.com\"", "7", "null", "{}"})
    void aUsersOwnCvOnAnOlderGatewayStays(String value) throws Exception {
        String rev = db.put("a");
        String body = "{\"_cv\":" + value + ",\"_id\":\"a\",\"_rev\":\"" + rev + "\"}";
        proxy.inject(
                CHANGES, page("1", "{\"doc\":" + body + "," + row("1", "a", rev).substring(1)));

        assertThat(Copy.text(proxied("").next(10, false).changes().get(0))).isEqualTo(body);
    }

    @Test
    void aBodyThatCannotBeFetchedIsNeverTakenForADelete() throws Exception {
        String rev = db.put("a");
        proxy.always(CHANGES, page("1", row("1", "a", rev)));
        Map<String, String> multipart = Map.of("Content-Type", "multipart/mixed; boundary=b");
        String failed =
                "--b\r\nContent-Type: application/json; error=\"true\"\r\n\r\n{\"id\":\"a\",\"status\":500}\r\n--b--";
        Feed feed = proxied("");

        for (Fault fault : List.of(
                Fault.reply(200, failed, multipart),
                Fault.reply(200, "--b--", multipart),
                Fault.reply(200, "{}", Map.of()),
                Fault.reply(503, "", Map.of()),
                Fault.cut(80))) {
            proxy.inject(request -> request.contains("_bulk_get"), fault);
            assertFails(feed, RETRY, "127.0.0.1");
        }

        assertThat(ids(feed.next(10, false).changes())).containsExactly("a");
    }

    @Test
    void underAFilterANewerRevisionWaitsForItsOwnRow() throws Exception {
        String followed = db.put("a", "red");
        db.put("a", "secret");
        proxy.inject(request -> request.contains("include_docs"), page("1", row("1", "a", followed)));

        assertThat(ids(copy.drain(proxied("red"), 10))).containsExactly("-a");
    }

    @Test
    void aShortPageDoesNotCountAsCaughtUp() throws Exception {
        String rev = db.put("a");
        db.put("b");
        proxy.inject(CHANGES, page("1", row("1", "a", rev)));
        Feed feed = proxied("");

        assertThat(copy.add(feed.next(10, false)).caughtUp()).isFalse();
        proxy.inject(CHANGES, page("1"));

        assertThat(ids(copy.drain(feed, 10))).containsExactly("b");
    }

    @Test
    void aLongPollThatEndsEarlyAndEmptyIsAFailure() {
        db.put("a");
        proxy.always(CHANGES, page("0"));

        assertThatThrownBy(() -> proxied("").next(10, true)).hasMessageContaining("ended the feed");
    }

    @Test
    void aGatewayThatFailsAfterCatchingUpKeepsFailingUntilItWorks() throws Exception {
        db.put("a");
        Feed feed = proxied("");
        copy.drain(feed, 10);
        proxy.always(CHANGES, page(copy.position.seq()));

        assertThatThrownBy(() -> feed.next(10, true)).hasMessageContaining("ended the feed");
        assertFails(feed, RETRY, "ended the feed");
    }

    @Test
    void aShortPagePastTheHeadOfATrailingGatewayDoesNotCountAsCaughtUp() throws Exception {
        db.put("a");
        String rev = db.put("b");
        db.put("c");
        proxy.always(INFO, info(1, ""));
        proxy.inject(CHANGES, page("2", row("2", "b", rev)));

        assertThat(ids(copy.drain(proxied(""), 10))).containsExactly("b", "c");
    }

    @Test
    void aCutPageIsAskedForAgain() throws Exception {
        db.put("a");
        db.put("b");
        proxy.inject(CHANGES, Fault.cut(20));
        Feed feed = proxied("");

        assertFails(feed, RETRY, "broke");
        assertThat(ids(copy.drain(feed, 10))).containsExactly("a", "b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"10::20", "50:7", "10:50:7"})
    void aCompoundTokenIsStoredAndResumedVerbatim(String token) throws Exception {
        proxy.always(INFO, info(100, ""));
        proxy.always(CHANGES, page(token, row(token, "a", db.put("a"))));

        copy.add(proxied("").next(10, false));
        proxied("").next(10, false);

        assertThat(copy.position.seq()).isEqualTo(token);
        assertThat(proxy.requests())
                .anyMatch(request -> URLDecoder.decode(request, UTF_8).contains("since=" + token + "&"));
    }

    @Test
    void aGatewayThatHasNotSeenTheOthersWritesIsNoFlush() throws Exception {
        db.put("a");
        db.put("b");
        copy.drain(proxied(""), 10);
        proxy.always(INFO, info(1, ""));

        assertThat(proxied("").next(10, false).caughtUp()).isTrue();
    }

    @Test
    void anotherClusterNeedsAReload() throws Exception {
        proxy.inject(INFO, info(0, "one"));
        copy.drain(proxied(""), 10);
        proxy.inject(INFO, info(0, "two"));

        assertFails(proxied(""), STOP, "another Couchbase cluster", "Reload.");
    }

    @Test
    void aKeyspaceThatVanishesIsRetriedForAWhile() throws Exception {
        Feed feed = proxied("");
        copy.drain(feed, 10);
        proxy.always(CHANGES, Fault.reply(404, "{\"error\":\"not_found\"}", Map.of()));

        for (int i = 0; i < 12; i++) {
            assertFails(feed, RETRY, "404");
        }
        assertFails(feed, STOP, "404", "syncgateway.keyspaces");
    }

    @Test
    void aPrivateCaAClientCertificateAndAPathPrefixWork(@TempDir Path folder) throws Exception {
        HeldCertificate held = new HeldCertificate.Builder()
                .addSubjectAlternativeName("127.0.0.1")
                .build();
        KeyStore keys = KeyStore.getInstance("PKCS12");
        keys.load(null, null);
        keys.setKeyEntry("me", held.keyPair().getPrivate(), "pw".toCharArray(), new Certificate[] {held.certificate()});
        try (OutputStream out = Files.newOutputStream(folder.resolve("me.p12"))) {
            keys.store(out, "pw".toCharArray());
        }
        HandshakeCertificates server = new HandshakeCertificates.Builder()
                .heldCertificate(held)
                .addTrustedCertificate(held.certificate())
                .build();
        db.put("a");

        try (FaultProxy tls = FaultProxy.start(gateway.adminUrl(), "/sync", server.sslContext())) {
            Map<String, String> settings = with(asAdmin(""), "syncgateway.url", tls.url() + "/");
            settings.put(
                    "syncgateway.tls.keystore.file", folder.resolve("me.p12").toString());
            settings.put("syncgateway.tls.keystore.password", "pw");
            assertFails(open(settings), STOP, "syncgateway.tls.ca.file");

            settings.put(
                    "syncgateway.tls.ca.file",
                    Files.writeString(folder.resolve("ca.pem"), held.certificatePem())
                            .toString());
            assertThat(ids(drain(settings))).containsExactly("a");
        }
    }

    private Feed proxied(String channels) {
        return open(with(asAdmin(channels), "syncgateway.url", proxy.url()));
    }

    private static String row(String seq, String id, String rev) {
        return "{\"seq\":\"%s\",\"id\":\"%s\",\"changes\":[{\"rev\":\"%s\"}]}".formatted(seq, id, rev);
    }

    private static Fault page(String lastSeq, String... rows) {
        return Fault.reply(
                200, "{\"results\":[%s],\"last_seq\":\"%s\"}".formatted(String.join(",", rows), lastSeq), Map.of());
    }

    private static Fault info(long seq, String cluster) {
        return Fault.reply(
                200,
                "{\"state\":\"Online\",\"update_seq\":%d,\"server_uuid\":\"%s\"}".formatted(seq, cluster),
                Map.of());
    }
}
