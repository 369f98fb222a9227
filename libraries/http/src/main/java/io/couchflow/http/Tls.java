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
import org.apache.kafka.common.config.types.Password;

/** A private CA and a client certificate. Each file is optional, and comes with the name that messages give its setting. */
public record Tls(
        String caFile, String caSetting, String keystoreFile, String keystoreSetting, Password keystorePassword) {
    /** Trusts the certificates of a PEM file, or Java's own if its name is empty. */
    public static Tls trusting(String caFile, String caSetting) {
        return new Tls(caFile, caSetting, "", "", new Password(""));
    }

    /** Reports the files that cannot be read. */
    public void check(ConnectionValidator problems) {
        if (!caFile.isEmpty()) {
            problems.attempt(caSetting, this::trust);
        }
        if (!keystoreFile.isEmpty()) {
            problems.attempt(keystoreSetting, this::keys);
        }
    }

    void apply(OkHttpClient.Builder client) {
        X509TrustManager trust = trust();
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys(), new TrustManager[] {trust}, null);
            client.sslSocketFactory(context.getSocketFactory(), trust);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java has no TLS.", e);
        }
    }

    private X509TrustManager trust() {
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(caFile.isEmpty() ? null : certificates(Path.of(caFile)));
            return (X509TrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw ServerException.fatal("Cannot read PEM certificates from " + caSetting + ": " + e);
        }
    }

    private KeyManager[] keys() {
        char[] password = keystorePassword.value().toCharArray();
        try {
            KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(
                    keystoreFile.isEmpty() ? null : KeyStore.getInstance(new File(keystoreFile), password), password);
            return factory.getKeyManagers();
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw ServerException.fatal("Cannot open " + keystoreSetting + ": " + e.getMessage());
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
