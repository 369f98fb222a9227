// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.connection;

import io.couchflow.http.HttpConfig;
import io.couchflow.http.ServerUrl;
import io.couchflow.json.Json;
import io.couchflow.settings.Validators;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.types.Password;

/**
 * How the source and the sink reach CouchDB and log in.
 *
 * @param database one that the user may read, if the settings name any. The server and the login are tried on it.
 */
public record CouchDbConnectionSettings(AbstractConfig config, Optional<String> database, Duration retryTimeout) {
    private static final String PREFIX = "couchdb";

    public static final String URL = PREFIX + HttpConfig.URL;
    public static final String IAM_API_KEY = "couchdb.iam.api.key";
    static final String PASSWORD = PREFIX + HttpConfig.PASSWORD;
    static final String AUTH = "couchdb.auth";
    static final String BEARER_TOKEN = "couchdb.bearer.token";
    static final String IAM_URL = "couchdb.iam.url";

    private static final Pattern DATABASE_NAME = Pattern.compile("_?[a-z][a-z0-9_$()+/-]{0,237}");
    private static final Duration TIME_TO_SYNC = Duration.ofMinutes(1);

    public static ConfigDef definition() {
        return HttpConfig.define(new ConfigDef(), PREFIX, ConfigDef.NO_DEFAULT_VALUE)
                .define(
                        AUTH,
                        ConfigDef.Type.STRING,
                        "session",
                        Validators.oneOf("session", "basic"),
                        Importance.LOW,
                        "How the password is presented: `session` logs in for a cookie, `basic` sends it with each request.")
                .define(
                        BEARER_TOKEN,
                        ConfigDef.Type.PASSWORD,
                        "",
                        Validators.parsedBy(Login::checkToken),
                        Importance.LOW,
                        "A JWT or other bearer token, in place of a password.")
                .define(
                        IAM_API_KEY,
                        ConfigDef.Type.PASSWORD,
                        "",
                        Importance.LOW,
                        "Cloudant's IAM API key, in place of a password.")
                .define(
                        IAM_URL,
                        ConfigDef.Type.STRING,
                        "https://iam.cloud.ibm.com/identity/token",
                        Validators.parsedBy(ServerUrl::parse),
                        Importance.LOW,
                        "Where the API key is exchanged for tokens.");
    }

    /** Says what is wrong with a database's name. The name is not repeated where it may be a URL with a password. */
    public static Optional<String> problemWithName(String name) {
        return DATABASE_NAME.matcher(name).matches()
                ? Optional.empty()
                : Optional.of((name.contains(":") ? "A URL" : Json.quote(name)) + " is no database's name."
                        + " Those are lower case, begin with a letter, and may hold digits and _$()+-/.");
    }

    /** Reports a missing URL, and settings that are wrong together. */
    public void check(BiConsumer<String, String> problems) {
        http().check(5984, problems);
        if (http().hasUrl()
                && Stream.of(http().settings().url().username(), secret(BEARER_TOKEN), secret(IAM_API_KEY))
                                .filter(given -> !given.isEmpty())
                                .count()
                        > 1) {
            problems.accept(AUTH, "Give only one of a user, " + BEARER_TOKEN + " and " + IAM_API_KEY + ".");
        }
    }

    public HttpConfig http() {
        return new HttpConfig(config, PREFIX);
    }

    /** The setting to blame when the server refuses the login. */
    public String loginSetting() {
        return Stream.of(BEARER_TOKEN, IAM_API_KEY)
                .filter(name -> !secret(name).isEmpty())
                .findFirst()
                .orElse(PASSWORD);
    }

    /** How long a node may deny what its cluster has allowed. It ends well before {@code retry.timeout} does. */
    Duration timeToSync() {
        return Collections.min(List.of(TIME_TO_SYNC, retryTimeout.dividedBy(2)));
    }

    String secret(String name) {
        Password secret = config.getPassword(name);
        return secret == null ? "" : secret.value();
    }
}
