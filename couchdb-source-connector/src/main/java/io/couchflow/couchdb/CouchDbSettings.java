// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.base.Strings;
import io.couchflow.feed.FeedSettings;
import io.couchflow.http.HttpSettings;
import io.couchflow.http.ServerUrl;
import io.couchflow.json.Json;
import io.couchflow.settings.Durations;
import io.couchflow.settings.Validators;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** The settings of the CouchDB source. */
public final class CouchDbSettings {
    private static final String PREFIX = "couchdb";

    public static final String URL = PREFIX + HttpSettings.URL;
    public static final String USERNAME = PREFIX + HttpSettings.USERNAME;
    public static final String PASSWORD = PREFIX + HttpSettings.PASSWORD;
    public static final String AUTH = "couchdb.auth";
    public static final String BEARER_TOKEN = "couchdb.bearer.token";
    public static final String IAM_API_KEY = "couchdb.iam.api.key";
    public static final String IAM_URL = "couchdb.iam.url";
    public static final String TLS_CA = PREFIX + HttpSettings.TLS_CA;
    public static final String TLS_KEYSTORE = PREFIX + HttpSettings.TLS_KEYSTORE;
    public static final String TLS_KEYSTORE_PASSWORD = PREFIX + HttpSettings.TLS_KEYSTORE_PASSWORD;
    public static final String TIMEOUT = PREFIX + HttpSettings.TIMEOUT;
    public static final String DATABASES = "couchdb.databases";
    public static final String DATABASES_REGEX = "couchdb.databases.regex";
    public static final String POLL_INTERVAL = "couchdb.poll.interval";
    public static final String SINCE = "couchdb.since";
    public static final String SELECTOR = "couchdb.selector";
    public static final String IDS = "couchdb.ids";
    public static final String VIEW = "couchdb.view";
    public static final String ATTACHMENTS = "couchdb.include.attachments";
    public static final String CONFLICTS = "couchdb.include.conflicts";
    public static final String DESIGN_DOCS = "couchdb.include.design.docs";
    public static final String DELETED_BODY = "couchdb.include.deleted.body";
    public static final String CREDENTIALS = "couchdb.include.credentials";
    public static final String ON_REPLACED = "couchdb.on.replaced";

    private static final Pattern DATABASE_NAME = Pattern.compile("_?[a-z][a-z0-9_$()+/-]*");

    private static final Duration TIME_TO_SYNC = Duration.ofMinutes(1);

    private final AbstractConfig config;

    /** Whether the documents themselves are read, and not just their ids and revisions. */
    final boolean bodies;

    CouchDbSettings(AbstractConfig config) {
        this(config, true);
    }

    CouchDbSettings(AbstractConfig config, boolean bodies) {
        this.config = config;
        this.bodies = bodies;
    }

    public static ConfigDef definition() {
        ConfigDef def = HttpSettings.define(new ConfigDef(), PREFIX, ConfigDef.NO_DEFAULT_VALUE)
                .define(
                        AUTH,
                        ConfigDef.Type.STRING,
                        "session",
                        ConfigDef.CaseInsensitiveValidString.in("session", "basic"),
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
                        "Where the API key is exchanged for tokens.")
                .define(DATABASES, ConfigDef.Type.LIST, "", Importance.HIGH, "The databases, with commas between them.")
                .define(
                        DATABASES_REGEX,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(Pattern::compile),
                        Importance.MEDIUM,
                        "Follows every database, now or later, whose whole name matches. It needs the right to read `_all_dbs`.")
                .define(
                        POLL_INTERVAL,
                        ConfigDef.Type.STRING,
                        "5s",
                        Durations.validator(),
                        Importance.LOW,
                        "The least time between looks at many databases, where `_db_updates` cannot be read.")
                .define(
                        SINCE,
                        ConfigDef.Type.STRING,
                        "beginning",
                        Validators.parsedBy(Seqs::checkStart),
                        Importance.MEDIUM,
                        "Where a database without a stored offset starts: `beginning`, `now`, or a seq.")
                .define(
                        SELECTOR,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(FilterSelection::checkSelector),
                        Importance.MEDIUM,
                        "A Mango selector, as JSON. A document that stops matching gets a tombstone.")
                .define(
                        IDS,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(FilterSelection::parseIds),
                        Importance.LOW,
                        "Only these documents: ids with commas between them, or a JSON array.")
                .define(
                        VIEW,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(ViewName::parse),
                        Importance.MEDIUM,
                        "`design/view`: sends each document's view rows in place of the document.")
                .define(
                        ATTACHMENTS,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        Importance.LOW,
                        "Sends attachments' bodies, in base64, in place of stubs.")
                .define(
                        CONFLICTS,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        Importance.LOW,
                        "Lists the losing revisions in `_conflicts`.")
                .define(DESIGN_DOCS, ConfigDef.Type.BOOLEAN, false, Importance.LOW, "Sends design documents too.")
                .define(
                        DELETED_BODY,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        Importance.LOW,
                        "Sends a deleted document's last body, marked `_deleted`, before its tombstone.")
                .define(
                        CREDENTIALS,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        Importance.LOW,
                        "Keeps password hashes and logins in the documents of `_users` and `_replicator`.")
                .define(
                        ON_REPLACED,
                        ConfigDef.Type.STRING,
                        "fail",
                        ConfigDef.CaseInsensitiveValidString.in("fail", "reread"),
                        Importance.LOW,
                        "For a database that was recreated or restored: `fail`, or `reread` it and keep the documents that vanished.");
        return FeedSettings.define(def);
    }

    /** Reports settings that are wrong together, or wrong in a way that their definition cannot tell. */
    void check(BiConsumer<String, String> problems) {
        http().check(5984, problems);
        if (!http().hasUrl()) {
            return;
        }
        if (databases().isEmpty() && regex() == null) {
            problems.accept(DATABASES, "Set " + DATABASES + " or " + DATABASES_REGEX + ".");
        }
        for (String name : databases()) {
            if (!DATABASE_NAME.matcher(name).matches()) {
                // The text is not repeated where it may be a URL with a password.
                problems.accept(
                        DATABASES,
                        (name.contains(":") ? "A URL" : Json.quote(name)) + " is no database's name."
                                + " Those are lower case, begin with a letter, and may hold digits and _$()+-/.");
            }
        }
        if (Seqs.isSeq(since()) && !since().equals(Seqs.BEGINNING) && !hasOneDatabase()) {
            problems.accept(SINCE, "A seq belongs to one database. For several, set each one's offset over REST.");
        }
        boolean filtered = !text(SELECTOR).isEmpty() || !text(IDS).isEmpty();
        if (!text(VIEW).isEmpty() && (filtered || flag(ATTACHMENTS) || flag(CONFLICTS) || flag(DESIGN_DOCS))) {
            problems.accept(
                    VIEW,
                    "A view's map function alone decides what is sent. Leave out " + SELECTOR + ", " + IDS
                            + " and couchdb.include.*.");
        }
        if (flag(DELETED_BODY) && (filtered || !text(VIEW).isEmpty())) {
            problems.accept(
                    DELETED_BODY, DELETED_BODY + " would reveal documents that a selector, ids or a view leave out.");
        }
        if (Stream.of(username(), secret(BEARER_TOKEN), secret(IAM_API_KEY))
                        .filter(given -> !given.isEmpty())
                        .count()
                > 1) {
            problems.accept(AUTH, "Give only one of a user, " + BEARER_TOKEN + " and " + IAM_API_KEY + ".");
        }
    }

    HttpSettings http() {
        return new HttpSettings(config, PREFIX);
    }

    ServerUrl url() {
        return http().url();
    }

    String username() {
        return http().username();
    }

    String password() {
        return http().password();
    }

    List<String> databases() {
        return feed().names(DATABASES);
    }

    @Nullable
    Pattern regex() {
        return text(DATABASES_REGEX).isEmpty() ? null : Pattern.compile(text(DATABASES_REGEX));
    }

    boolean failsWhenReplaced() {
        return text(ON_REPLACED).equalsIgnoreCase("fail");
    }

    boolean hasOneDatabase() {
        return databases().size() == 1 && text(DATABASES_REGEX).isEmpty();
    }

    /** A seq, or {@link Seqs#NOW}. */
    String since() {
        return Seqs.start(text(SINCE));
    }

    Duration timeout() {
        return http().timeout();
    }

    /** How long a node may deny what its cluster has allowed. It ends well before {@code retry.timeout} does. */
    Duration timeToSync() {
        return Collections.min(List.of(TIME_TO_SYNC, feed().patience().dividedBy(2)));
    }

    FeedSettings feed() {
        return new FeedSettings(config);
    }

    String text(String name) {
        return Strings.nullToEmpty(config.getString(name));
    }

    String secret(String name) {
        Password secret = config.getPassword(name);
        return secret == null ? "" : secret.value();
    }

    boolean flag(String name) {
        return Boolean.TRUE.equals(config.getBoolean(name));
    }
}
