// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.connection;

import static io.couchflow.couchbase.connection.ConnectionSettings.PASSWORD;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_CA;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_KEYSTORE;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_KEYSTORE_PASSWORD;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_TRUSTSTORE;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_TRUSTSTORE_PASSWORD;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_VERIFY_HOSTNAME;
import static io.couchflow.couchbase.connection.ConnectionSettings.USERNAME;

import com.couchbase.client.core.env.Authenticator;
import com.couchbase.client.core.env.CertificateAuthenticator;
import com.couchbase.client.core.env.PasswordAuthenticator;
import com.couchbase.client.core.env.SecurityConfig;
import com.couchbase.client.core.error.InvalidArgumentException;
import com.google.common.base.Throwables;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Collections;

/** Who the client is, and whom it trusts. */
final class Credentials {
    private Credentials() {}

    static Authenticator login(ConnectionSettings settings) {
        if (settings.text(TLS_KEYSTORE).isEmpty()) {
            return PasswordAuthenticator.create(settings.text(USERNAME), settings.secret(PASSWORD));
        }
        try {
            KeyStore store = open(settings, TLS_KEYSTORE, TLS_KEYSTORE_PASSWORD);
            for (String alias : Collections.list(store.aliases())) {
                if (store.isKeyEntry(alias)) {
                    return CertificateAuthenticator.fromKeyStore(store, settings.secret(TLS_KEYSTORE_PASSWORD));
                }
            }
            throw new GeneralSecurityException("the file has no private key");
        } catch (GeneralSecurityException | IOException | IllegalArgumentException | InvalidArgumentException e) {
            throw unreadable(TLS_KEYSTORE, e);
        }
    }

    static void trust(ConnectionSettings settings, SecurityConfig.Builder security) {
        security.enableHostnameVerification(settings.config().getBoolean(TLS_VERIFY_HOSTNAME));
        try {
            if (!settings.text(TLS_CA).isEmpty()) {
                security.trustCertificate(Path.of(settings.text(TLS_CA)));
            } else if (!settings.text(TLS_TRUSTSTORE).isEmpty()) {
                security.trustStore(open(settings, TLS_TRUSTSTORE, TLS_TRUSTSTORE_PASSWORD));
            }
        } catch (GeneralSecurityException | IOException | IllegalArgumentException | InvalidArgumentException e) {
            throw unreadable(trustSetting(settings), e);
        }
    }

    static String loginSetting(ConnectionSettings settings) {
        return settings.text(TLS_KEYSTORE).isEmpty() ? PASSWORD : TLS_KEYSTORE;
    }

    static String trustSetting(ConnectionSettings settings) {
        return settings.text(TLS_TRUSTSTORE).isEmpty() ? TLS_CA : TLS_TRUSTSTORE;
    }

    private static KeyStore open(ConnectionSettings settings, String file, String password)
            throws GeneralSecurityException, IOException {
        String secret = settings.secret(password);
        KeyStore store =
                KeyStore.getInstance(new File(settings.text(file)), secret.isEmpty() ? null : secret.toCharArray());
        if (store.size() == 0) {
            throw new GeneralSecurityException("the file is empty, or needs " + password);
        }
        return store;
    }

    private static ConnectionException unreadable(String setting, Exception e) {
        return new ConnectionException(
                setting,
                "Cannot read " + setting + ": "
                        + (e instanceof InvalidArgumentException ? Throwables.getRootCause(e) : e));
    }
}
