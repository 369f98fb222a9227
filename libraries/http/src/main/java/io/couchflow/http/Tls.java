// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import io.couchflow.errors.ServerException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.OkHttpClient;

/** A private CA and a client certificate. */
public final class Tls {
    private Tls() {}

    /** Reports the files that cannot be read. */
    public static void check(HttpSettings settings, ConnectionValidator findings) {
        if (!settings.text(HttpSettings.TLS_CA).isEmpty()) {
            findings.attempt(settings.name(HttpSettings.TLS_CA), () -> trust(settings));
        }
        if (!settings.text(HttpSettings.TLS_KEYSTORE).isEmpty()) {
            findings.attempt(settings.name(HttpSettings.TLS_KEYSTORE), () -> keys(settings));
        }
    }

    static void apply(HttpSettings settings, OkHttpClient.Builder client) {
        X509TrustManager trust = trust(settings);
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys(settings), new TrustManager[] {trust}, null);
            client.sslSocketFactory(context.getSocketFactory(), trust);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java has no TLS.", e);
        }
    }

    private static X509TrustManager trust(HttpSettings settings) {
        String file = settings.text(HttpSettings.TLS_CA);
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(file.isEmpty() ? null : certificates(Path.of(file)));
            return (X509TrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw ServerException.fatal(
                    "Cannot read PEM certificates from " + settings.name(HttpSettings.TLS_CA) + ": " + e);
        }
    }

    private static KeyManager[] keys(HttpSettings settings) {
        String file = settings.text(HttpSettings.TLS_KEYSTORE);
        char[] password = settings.text(HttpSettings.TLS_KEYSTORE_PASSWORD).toCharArray();
        try {
            KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(file.isEmpty() ? null : KeyStore.getInstance(new File(file), password), password);
            return factory.getKeyManagers();
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw ServerException.fatal(
                    "Cannot open " + settings.name(HttpSettings.TLS_KEYSTORE) + ": " + e.getMessage());
        }
    }

    private static KeyStore certificates(Path pem) throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        try (InputStream in = Files.newInputStream(pem)) {
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("ca" + store.size(), certificate);
            }
        }
        if (store.size() == 0) {
            throw new GeneralSecurityException("the file has none");
        }
        return store;
    }
}
