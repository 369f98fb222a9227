// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.ForwardProxy;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsIT {
    @Test
    void trustsAPrivateCaAndShowsAClientCertificateAlsoThroughAProxy(@TempDir Path folder) throws Exception {
        HeldCertificate ca =
                new HeldCertificate.Builder().certificateAuthority(0).build();
        HeldCertificate server = new HeldCertificate.Builder()
                .addSubjectAlternativeName("127.0.0.1")
                .signedBy(ca)
                .build();
        HeldCertificate client = new HeldCertificate.Builder().signedBy(ca).build();
        Path pem =
                Files.writeString(folder.resolve("ca.pem"), ca.certificatePem().replace("\n", "\r\n"));
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setKeyEntry(
                "client", client.keyPair().getPrivate(), "secret".toCharArray(), new Certificate[] {client.certificate()
                });
        Path keystore = folder.resolve("client.p12");
        try (OutputStream out = Files.newOutputStream(keystore)) {
            store.store(out, "secret".toCharArray());
        }
        HandshakeCertificates tls = new HandshakeCertificates.Builder()
                .heldCertificate(server)
                .addTrustedCertificate(ca.certificate())
                .build();

        Database database = CouchDb.shared().createDatabase();
        database.put(Mirror.doc("a", ""));
        try (FaultProxy proxy = FaultProxy.start(CouchDb.shared().url(), "", tls.sslContext());
                ForwardProxy tunnel = ForwardProxy.http("ana:secret");
                Mirror mirror = Mirror.of(database, "couchdb.url", proxy.url())) {
            assertThatThrownBy(mirror::catchUp).hasMessageContainingAll("not trusted", "couchdb.tls.ca.file");
            assertThatThrownBy(mirror.with("couchdb.tls.ca.file", pem.toString(), "retry.timeout", "0s")::catchUp)
                    .hasMessageStartingWith("Cannot read from https://127.0.0.1");
            mirror.with("couchdb.tls.keystore.file", keystore.toString(), "couchdb.tls.keystore.password", "secret");
            assertThat(mirror.catchUp().documents()).containsOnlyKeys("a");

            assertThatThrownBy(mirror.with("couchdb.proxy.url", "ana:wrong@" + tunnel.address())::catchUp)
                    .hasMessageContaining("the proxy refused the login");
            database.put(Mirror.doc("b", ""));
            mirror.with("couchdb.proxy.url", "ana:secret@" + tunnel.address());
            assertThat(mirror.catchUp().documents()).containsOnlyKeys("a", "b");
            assertThat(tunnel.requests()).containsOnly(proxy.url().replace("https://", "CONNECT "));
        }
    }
}
