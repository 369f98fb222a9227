// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.feed.Change;
import io.couchflow.json.Json;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Takes the credentials out of CouchDB's own documents: those of users, and those that define replications. */
final class StoredCredentials {
    private static final String USER_PREFIX = "org.couchdb.user:";
    /** At any depth, since login libraries keep a hash of their own in the same document. */
    private static final Set<String> OF_USER = Set.of(
            "password",
            "password_sha",
            "password_scheme",
            "derived_key",
            "salt",
            "pbkdf2_prf",
            "iterations",
            "totp",
            "oauth");

    private static final Set<String> OF_REPLICATION = Set.of("auth", "headers", "password");
    private static final Pattern ADDRESS_PATH =
            Pattern.compile("/(source|target|proxy|source_proxy|target_proxy)(/url)?");

    /** A password may hold any character, escaped or not, and a query a token. No database's name holds an @ or a ?. */
    private static final Pattern IN_ADDRESS = Pattern.compile("(?s)^([a-zA-Z0-9]+://)?(?:.*@)?([^?]*).*");
    /** As in the reason that the replicator gives for a failure. */
    private static final Pattern IN_TEXT = Pattern.compile("://[^\\s/]{0,1000}@");

    private final boolean included;
    private final boolean ofUsers;
    private final boolean ofReplications;

    /** CouchDB goes by the last part of a name, as in {@code team/_replicator}. */
    StoredCredentials(String database, CouchDbSettings settings) {
        this.included = settings.flag(CouchDbSettings.CREDENTIALS);
        this.ofUsers = ("/" + database).endsWith("/_users");
        this.ofReplications = ("/" + database).endsWith("/_replicator");
    }

    /** Differs whenever the same documents would be sent differently, so that they are then read again. */
    String fingerprint() {
        return included == isSystemDatabase() ? "" : "credentials " + included;
    }

    /** The fields that no document of the database keeps. */
    Set<String> fieldsLeftOut() {
        return included || !isSystemDatabase() ? Set.of() : ofReplications ? OF_REPLICATION : OF_USER;
    }

    private boolean isSystemDatabase() {
        return ofUsers || ofReplications;
    }

    Change removeFrom(Change change) {
        byte[] json = change.json();
        if (json == null || !mayHoldAny(change.id())) {
            return change;
        }
        return change.withJson(Json.write(out -> {
            try (JsonParser in = Json.FACTORY.createParser(json)) {
                copy(in, out);
            }
        }));
    }

    /** Users are known by their ids too, since they may be kept in, or replicated to, a database of any name. */
    private boolean mayHoldAny(String id) {
        return !included && (isSystemDatabase() ? !id.startsWith("_design/") : id.startsWith(USER_PREFIX));
    }

    private void copy(JsonParser in, JsonGenerator out) throws IOException {
        for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
            if (token == JsonToken.FIELD_NAME && isCredential(in.currentName())) {
                in.nextToken();
                in.skipChildren();
            } else if (token == JsonToken.VALUE_STRING && ofReplications) {
                out.writeString(withoutLogin(in.getParsingContext(), in.getText()));
            } else if (token.isNumeric()) {
                out.writeNumber(in.getText());
            } else {
                out.copyCurrentEvent(in);
            }
        }
    }

    private boolean isCredential(String field) {
        return (ofReplications ? OF_REPLICATION : OF_USER).contains(field.toLowerCase(Locale.ROOT));
    }

    private static String withoutLogin(JsonStreamContext place, String text) {
        String path = place.getNestingDepth() > 2 ? "" : place.pathAsPointer().toString();
        if (path.equals("/_id")) {
            return text;
        }
        return ADDRESS_PATH.matcher(path).matches()
                ? IN_ADDRESS.matcher(text).replaceFirst("$1$2")
                : IN_TEXT.matcher(text).replaceAll("://");
    }
}
