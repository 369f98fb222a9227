// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Strings;
import io.couchflow.errors.ServerException;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import okhttp3.Headers;
import okhttp3.HttpUrl;

/**
 * An answer from the server.
 *
 * @param body all of it, or nothing if it is {@link RequestLimits#streamed streamed}
 * @param stream reads it once. The caller closes that of a streamed answer.
 */
@SuppressWarnings("ArrayRecordComponent") // replies are never compared
public record HttpReply(HttpUrl url, int status, Headers headers, byte[] body, InputStream stream) {
    public HttpReply(HttpUrl url, int status, Headers headers, byte[] body) {
        this(url, status, headers, body, new ByteArrayInputStream(body));
    }

    public interface Reading<T> {
        T from(JsonParser parser) throws IOException;
    }

    public boolean isOk() {
        return status / 100 == 2;
    }

    public boolean isDenied() {
        return status == 401 || status == 403;
    }

    public boolean lacksDatabase() {
        return status == 404 && namesMissingDatabase(field("reason"));
    }

    static boolean namesMissingDatabase(String reason) {
        return reason.startsWith("Database does not exist") || reason.equals("no_db_file");
    }

    /** nginx redirects {@code /shop} where it passes on {@code /shop/}. It may name a host or port that only it knows. */
    boolean asksForFinalSlash() {
        HttpUrl location = status / 100 == 3 ? url.resolve(Strings.nullToEmpty(headers.get("Location"))) : null;
        return location != null && location.encodedPath().equals(url.encodedPath() + "/");
    }

    /** Reads a JSON object. After a 200 CouchDB can still fail, and then breaks off or writes junk. */
    public <T> T read(Reading<T> reading) {
        try (JsonParser parser = Json.FACTORY.createParser(body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT && parser.currentToken() != JsonToken.START_ARRAY) {
                throw malformed("is not valid JSON");
            }
            T result = reading.from(parser);
            if (parser.nextToken() != null) {
                throw malformed("has more after the end of its JSON");
            }
            return result;
        } catch (IOException e) {
            throw malformed(Json.fault(e));
        }
    }

    /** For small answers, never for documents. */
    public JsonTree tree() {
        return read(JsonTree::read);
    }

    public ServerException malformed(String fault) {
        return ServerException.retriable("The answer from " + where() + " " + fault + ".");
    }

    /** A field of a small answer, such as a refusal's reason. It is empty if the answer lacks it or is not JSON. */
    public String field(String... path) {
        try {
            return tree().text(path);
        } catch (ServerException notJson) {
            return "";
        }
    }

    /**
     * For the answer about a server or a database, since a gateway in front may hide either. A Sync Gateway greets as
     * CouchDB does, but its feed means other things.
     */
    public boolean isFromSyncGateway() {
        return (field("vendor", "name") + headers.get("Server")).contains("Sync Gateway")
                || (!field("update_seq").isEmpty() && field("state").equals("Online"));
    }

    /** The reason for a 500 is left out, because it may be a dump of a request or a document. */
    public String describe() {
        String said = status >= 500 ? field("error") : (field("error") + " " + field("reason")).strip();
        return where() + " answered " + status + (said.isEmpty() ? "" : " " + Json.quote(said)) + ".";
    }

    private String where() {
        return url.newBuilder().query(null).toString();
    }

    @Override
    public String toString() {
        return describe();
    }
}
