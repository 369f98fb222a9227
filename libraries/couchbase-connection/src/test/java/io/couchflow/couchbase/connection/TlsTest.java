// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.connection;

import static io.couchflow.couchbase.connection.ConnectionSettings.BUCKET;
import static io.couchflow.couchbase.connection.ConnectionSettings.CONNECTION_STRING;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_CA;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_KEYSTORE;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_KEYSTORE_PASSWORD;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_TRUSTSTORE;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_TRUSTSTORE_PASSWORD;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_VERIFY_HOSTNAME;
import static io.couchflow.couchbase.connection.ConnectionTest.problems;
import static io.couchflow.couchbase.connection.ConnectionTest.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The mock has no TLS, so the SDK meets a listener that only shakes hands and notes who called. */
class TlsTest {
    private static final String SECRET = "store-secret";
    private static final HeldCertificate CA =
            new HeldCertificate.Builder().certificateAuthority(0).build();
    private static final HeldCertificate CLIENT =
            new HeldCertificate.Builder().commonName("ann").signedBy(CA).build();

    private final Set<String> callers = ConcurrentHashMap.newKeySet();
    private final Map<String, String> base = new HashMap<>();

    @TempDir
    private Path folder;

    @AutoClose
    private SSLServerSocket listener;

    @BeforeEach
    void writeFiles() throws Exception {
        Files.writeString(folder.resolve("ca.pem"), CA.certificatePem());
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setCertificateEntry("ca", CA.certificate());
        save(store, "trust.p12");
        store.setKeyEntry(
                "ann", CLIENT.keyPair().getPrivate(), SECRET.toCharArray(), new Certificate[] {CLIENT.certificate()});
        save(store, "client.p12");
        base.putAll(Map.of(BUCKET, "shop", TLS_KEYSTORE, file("client.p12"), TLS_KEYSTORE_PASSWORD, SECRET));
    }

    @Test
    void presentsTheClientCertificateToANodeThatThePemFileVouchesFor() throws Exception {
        listenAs("127.0.0.1");
        assertHandshake(TLS_CA, file("ca.pem"));
    }

    @Test
    void trustsATrustStore() throws Exception {
        listenAs("127.0.0.1");
        assertHandshake(TLS_TRUSTSTORE, file("trust.p12"), TLS_TRUSTSTORE_PASSWORD, SECRET);
    }

    @Test
    void refusesAnUnknownAuthority() throws Exception {
        listenAs("127.0.0.1");
        assertThat(problems(base)).containsOnlyKeys(TLS_CA);
        assertThat(callers).isEmpty();
    }

    @Test
    void refusesAnotherHostsCertificateUnlessToldOtherwise() throws Exception {
        listenAs("elsewhere.example");
        assertThat(problems(base, TLS_CA, file("ca.pem")).get(TLS_CA)).contains("127.0.0.1");
        assertHandshake(TLS_CA, file("ca.pem"), TLS_VERIFY_HOSTNAME, "false");
    }

    @Test
    void namesTheFileThatCannotBeRead() throws Exception {
        listenAs("127.0.0.1");
        assertThat(problems(base, TLS_CA, file("missing.pem"))).containsOnlyKeys(TLS_CA);
        assertThat(problems(base, TLS_CA, file("trust.p12"))).containsOnlyKeys(TLS_CA);
        assertThat(problems(base, TLS_TRUSTSTORE, file("trust.p12"))).containsOnlyKeys(TLS_TRUSTSTORE);
        assertThat(problems(base, TLS_KEYSTORE_PASSWORD, "wrong")).containsOnlyKeys(TLS_KEYSTORE);
        assertThat(problems(base, TLS_KEYSTORE, file("trust.p12")).get(TLS_KEYSTORE))
                .contains("no private key");
    }

    private void assertHandshake(String... changes) {
        try (Connection connection = Connection.open(settings(base, changes))) {
            connection.cluster().bucket("shop");
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(callers).containsExactly("CN=ann"));
        }
    }

    private void listenAs(String host) throws IOException {
        HeldCertificate node = new HeldCertificate.Builder()
                .addSubjectAlternativeName(host)
                .signedBy(CA)
                .build();
        listener = (SSLServerSocket) new HandshakeCertificates.Builder()
                .heldCertificate(node)
                .addTrustedCertificate(CA.certificate())
                .build()
                .sslContext()
                .getServerSocketFactory()
                .createServerSocket(0, 50, InetAddress.getLoopbackAddress());
        listener.setNeedClientAuth(true);
        base.put(
                CONNECTION_STRING,
                "couchbases://127.0.0.1:%d=kv,127.0.0.1:%1$d=manager".formatted(listener.getLocalPort()));
        new Thread(this::accept).start();
    }

    private void accept() {
        while (!listener.isClosed()) {
            try (SSLSocket socket = (SSLSocket) listener.accept()) {
                callers.add(socket.getSession().getPeerPrincipal().getName());
            } catch (IOException e) {
                // A refused handshake leaves no caller.
            }
        }
    }

    private void save(KeyStore store, String name) throws Exception {
        try (OutputStream out = Files.newOutputStream(folder.resolve(name))) {
            store.store(out, SECRET.toCharArray());
        }
    }

    private String file(String name) {
        return folder.resolve(name).toString();
    }
}
