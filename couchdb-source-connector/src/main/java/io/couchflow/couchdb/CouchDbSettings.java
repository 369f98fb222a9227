// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.base.Strings;
import io.couchflow.couchdb.connection.CouchDbConnectionSettings;
import io.couchflow.feed.FeedSettings;
import io.couchflow.settings.Durations;
import io.couchflow.settings.Validators;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.jspecify.annotations.Nullable;

/** The settings of the CouchDB source. */
public final class CouchDbSettings {
    public static final String URL = CouchDbConnectionSettings.URL;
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

    private final AbstractConfig config;

    CouchDbSettings(AbstractConfig config) {
        this.config = config;
    }

    public static ConfigDef definition() {
        ConfigDef def = CouchDbConnectionSettings.definition()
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
                        Validators.oneOf("fail", "reread"),
                        Importance.LOW,
                        "For a database that was recreated or restored: `fail`, or `reread` it and remove the documents that vanished.");
        return FeedSettings.define(def);
    }

    /** Reports settings that are wrong together, or wrong in a way that their definition cannot tell. */
    void check(BiConsumer<String, String> problems) {
        connection().check(problems);
        if (!connection().http().hasUrl()) {
            return;
        }
        if (databases().isEmpty() && regex() == null) {
            problems.accept(DATABASES, "Set " + DATABASES + " or " + DATABASES_REGEX + ".");
        }
        for (String name : databases()) {
            CouchDbConnectionSettings.problemWithName(name).ifPresent(problem -> problems.accept(DATABASES, problem));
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
    }

    CouchDbConnectionSettings connection() {
        return new CouchDbConnectionSettings(config, databases().stream().findFirst(), feed().retryTimeout());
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

    /** False for a design document, unless those are included. */
    boolean admits(String id) {
        return !id.startsWith("_design/") || flag(DESIGN_DOCS);
    }

    boolean selectsByBody() {
        return !text(SELECTOR).isEmpty() || !text(VIEW).isEmpty();
    }

    boolean hasOneDatabase() {
        return databases().size() == 1 && text(DATABASES_REGEX).isEmpty();
    }

    /** A seq, or {@link Seqs#NOW}. */
    String since() {
        return Seqs.start(text(SINCE));
    }

    FeedSettings feed() {
        return new FeedSettings(config);
    }

    String text(String name) {
        return Strings.nullToEmpty(config.getString(name));
    }

    boolean flag(String name) {
        return Boolean.TRUE.equals(config.getBoolean(name));
    }
}
