// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.module.ModuleDescriptor.Version;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/** An admin's hold on a CouchDB server. */
public class CouchDbClient {
    final RestClient admin;
    private final String credentials;

    /** Takes {@code http://name:password@host:port}. */
    public CouchDbClient(String url) {
        URI uri = URI.create(url);
        credentials = uri.getUserInfo();
        admin = new RestClient(
                uri.getScheme() + "://" + uri.getHost() + ":" + uri.getPort(),
                Map.of("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8))));
    }

    public String url() {
        return admin.url();
    }

    public String urlWithCredentials() {
        return url().replace("://", "://" + credentials + "@");
    }

    public String username() {
        return credentials.substring(0, credentials.indexOf(':'));
    }

    public String password() {
        return credentials.substring(credentials.indexOf(':') + 1);
    }

    /** Sends a request as the admin, and throws on an error status. A String body is taken as raw JSON. */
    public JsonNode request(String method, String path, @Nullable Object body) {
        return admin.request(method, path, body);
    }

    /** As the server states it, such as {@code 3.5.1}. */
    public String version() {
        return request("GET", "/", null).path("version").asText();
    }

    /** Whether the server's release is this one, such as {@code 3.4}, or a later one. */
    public boolean isAtLeast(String release) {
        return Version.parse(version()).compareTo(Version.parse(release)) >= 0;
    }

    /** Makes or changes an admin of the one node that answers, with a new salt. */
    public void putAdmin(String name, String password) {
        request(
                "PUT",
                "/_node/_local/_config/admins/" + name,
                TestJson.write(hash(password, UniqueNames.unique("salt"))));
    }

    /** One that may or may not exist. */
    public Database database(String name) {
        return new Database(this, name);
    }

    public Database createDatabase() {
        return createDatabase(UniqueNames.unique("db"), 2);
    }

    public Database createDatabase(String name, int shards) {
        Database database = database(name);
        request("PUT", database.path() + "?q=" + shards, null);
        return database;
    }

    /** Given a plain password, a node chooses its own salt, and from 3.4 refuses the login until it has hashed it. */
    static String hash(String password, String salt) {
        try {
            byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA1")
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt.getBytes(UTF_8), 10, 160))
                    .getEncoded();
            return "-pbkdf2-" + HexFormat.of().formatHex(key) + "," + salt + ",10";
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
