// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import io.couchflow.json.Json;
import io.couchflow.json.JsonText;
import io.couchflow.json.JsonTree;
import io.couchflow.sink.BadRecordException;
import io.couchflow.sink.RecordValues;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a record says of its document's attachments.
 *
 * @param removed the names that it gives a null
 * @param keepsOthers whether the stored ones that it does not mention stay
 */
record RecordAttachments(Map<String, Attachment> given, Set<String> removed, boolean keepsOthers) {
    static final RecordAttachments NONE = new RecordAttachments(Map.of(), Set.of(), false);

    /** Without {@code revpos}, which counts the revisions of the database that a stub came from. */
    private static final Map<String, Object> STUB = Map.of("stub", true);

    /**
     * @param data base64, or null for a stub
     * @param digest a stub's, or an empty text
     */
    record Attachment(String contentType, @Nullable String data, String digest) {}

    /** Fetches a stored attachment's body. */
    interface StoredBodies {
        Optional<byte[]> get(String name) throws InterruptedException;
    }

    static RecordAttachments of(@Nullable JsonText attachments, boolean keepsOthers) {
        if (attachments == null) {
            return new RecordAttachments(Map.of(), Set.of(), keepsOthers);
        }
        if (!attachments.isObject()) {
            throw new BadRecordException("_attachments is not an object.");
        }
        Map<String, Attachment> given = new LinkedHashMap<>();
        Set<String> removed = new HashSet<>();
        for (String name : attachments.names()) {
            JsonText attachment = attachments.member(name);
            if (attachment == null) {
                removed.add(name);
            } else {
                given.put(name, attachment(name, attachment));
            }
        }
        return new RecordAttachments(given, removed, keepsOthers);
    }

    long bytes() {
        long bytes = 0;
        for (Attachment attachment : given.values()) {
            bytes += attachment.data() == null ? 0 : attachment.data().length();
        }
        return bytes;
    }

    boolean hasStubs() {
        return given.values().stream().anyMatch(attachment -> attachment.data() == null);
    }

    boolean changesAny() {
        return !keepsOthers || !given.isEmpty() || !removed.isEmpty();
    }

    /** The next revision's {@code _attachments}, with a stub for each that is stored already. */
    Map<String, Map<String, Object>> applyTo(JsonTree stored, StoredBodies bodies) throws InterruptedException {
        Map<String, Map<String, Object>> next = new LinkedHashMap<>();
        if (keepsOthers) {
            Sets.difference(stored.texts().keySet(), removed).forEach(name -> next.put(name, STUB));
        }
        for (Map.Entry<String, Attachment> entry : given.entrySet()) {
            String name = entry.getKey();
            Attachment attachment = entry.getValue();
            String data = attachment.data();
            if (data == null) {
                checkStub(name, attachment, stored.path(name));
            }
            boolean isStored = data == null
                    || (attachment.contentType().equals(stored.text(name, "content_type"))
                            && hasBody(name, decode(name, data), stored.path(name), bodies));
            next.put(
                    name,
                    isStored ? STUB : Map.of("content_type", attachment.contentType(), "data", requireNonNull(data)));
        }
        return next;
    }

    /** Whether a result of {@link #applyTo} leaves everything as it is stored. */
    static boolean areUnchanged(Map<String, Map<String, Object>> next, JsonTree stored) {
        return next.keySet().equals(stored.texts().keySet())
                && next.values().stream().allMatch(STUB::equals);
    }

    private static Attachment attachment(String name, JsonText json) {
        String data = text(json, "data");
        if (data == null && !RecordValues.isTrue(json, "stub")) {
            throw new BadRecordException("The attachment " + Json.quote(name) + " needs its body in data, as base64.");
        }
        return new Attachment(
                Objects.requireNonNullElse(text(json, "content_type"), "application/octet-stream"),
                data,
                Objects.requireNonNullElse(text(json, "digest"), ""));
    }

    private static @Nullable String text(JsonText object, String name) {
        JsonText member = object.member(name);
        return member != null && member.isString() ? member.scalar() : null;
    }

    private static void checkStub(String name, Attachment stub, JsonTree stored) {
        if (!stored.isObject() || !(stub.digest().isEmpty() || stub.digest().equals(stored.text("digest")))) {
            throw new BadRecordException("The attachment " + Json.quote(name) + " is a stub, and the stored document "
                    + (stored.isObject() ? "has another under that name" : "lacks it")
                    + ". Send its body, which the CouchDB source does with couchdb.include.attachments=true.");
        }
    }

    /** The digest of a type that CouchDB compresses is of the compressed bytes, so then the body itself is compared. */
    @SuppressWarnings("deprecation") // MD5 is what CouchDB uses.
    private static boolean hasBody(String name, byte[] body, JsonTree stored, StoredBodies bodies)
            throws InterruptedException {
        if (!stored.text("length").equals(Integer.toString(body.length))) {
            return false;
        }
        String digest = "md5-"
                + Base64.getEncoder()
                        .encodeToString(Hashing.md5().hashBytes(body).asBytes());
        return digest.equals(stored.text("digest"))
                || bodies.get(name).filter(found -> Arrays.equals(found, body)).isPresent();
    }

    private static byte[] decode(String name, String data) {
        try {
            return Base64.getMimeDecoder().decode(data);
        } catch (IllegalArgumentException e) {
            throw new BadRecordException("The data of the attachment " + Json.quote(name) + " is not base64.");
        }
    }
}
