// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.Iterables;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.couchflow.errors.InputException;
import io.couchflow.errors.SettingsException;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.json.PathPatterns;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts the excluded values out of documents and masks others, before anything is made of them. Any thread may use it. */
public final class Redactor {
    public static final Redactor NONE = new Redactor(List.of(), List.of(), "");

    /** Past this, a number's plain form could be far longer than the document. */
    private static final int MAX_PLAIN_SCALE = 400;

    final List<FieldPath> exclusions;
    final List<FieldPath> masks;
    final PathPatterns excluded;
    final PathPatterns masked;
    /** Where the documents hold hashes already. */
    final PathPatterns hashed;

    private final @Nullable HashFunction hmac;

    /** @param key may be empty where no document is read */
    public Redactor(List<FieldPath> exclusions, List<FieldPath> masks, String key) {
        this(exclusions, masks, List.of(), key.isEmpty() ? null : Hashing.hmacSha256(key.getBytes(UTF_8)));
    }

    private Redactor(
            List<FieldPath> exclusions, List<FieldPath> masks, List<FieldPath> applied, @Nullable HashFunction hmac) {
        this.hashed = PathPatterns.of(applied);
        this.exclusions = exclusions;
        this.masks = masks;
        this.excluded = PathPatterns.of(exclusions);
        this.masked = PathPatterns.of(masks);
        this.hmac = hmac;
    }

    /** For documents to which these masks have been applied, under the same key. */
    public Redactor after(List<FieldPath> applied) {
        return new Redactor(exclusions, masks, applied, hmac);
    }

    /** Says which masks a document has had, and under which key. Empty without masks. */
    String stamp() {
        return hasMasks()
                ? stampOfKey() + masks.stream().map(FieldPath::toString).collect(joining(","))
                : "";
    }

    /** For a document with this {@link #stamp}. Its hashes under another key are hashed again. */
    Redactor afterStamp(String stamp) {
        return hasMasks() && stamp.startsWith(stampOfKey())
                ? after(parseMasks(stamp.substring(stampOfKey().length())))
                : this;
    }

    private String stampOfKey() {
        return keyFingerprint().substring(0, 16) + " ";
    }

    /** Refuses a mask that asks for the id in so many words, since the id would stay as it is. */
    public static List<FieldPath> parseMasks(String text) {
        List<FieldPath> masks = FieldPath.parseAll(text, FieldPath::parsePattern);
        for (FieldPath mask : masks) {
            String last = Iterables.getLast(mask.keys());
            if (List.of("_id", "_rev").contains(last) && mask.covers(new FieldPath(List.of(last)))) {
                throw new InputException(Json.quote(mask.toString()) + " takes in the document's own " + last
                        + ", which cannot be masked. For those below the top, write *.**." + last + ".");
            }
        }
        return masks;
    }

    /** The document with all else byte for byte as it was. It is the same array if no path matches. */
    public byte[] apply(String id, byte[] json) {
        if (isEmpty()) {
            return json;
        }
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            return parser.nextToken() == JsonToken.START_OBJECT ? new Redaction(this, parser, json, id).run() : json;
        } catch (IOException e) {
            throw Json.unreadable(id, Json.fault(e));
        }
    }

    public boolean isEmpty() {
        return exclusions.isEmpty() && masks.isEmpty();
    }

    public boolean hasMasks() {
        return !masks.isEmpty();
    }

    public boolean excludes(FieldPath path) {
        return excluded.at(path).isMatched();
    }

    public boolean masks(FieldPath path) {
        return masked.at(path).isMatched();
    }

    /** The hash of the parser's string, number or boolean. A number joins the string of its digits. */
    public String mask(JsonParser parser) throws IOException {
        if (parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
            try {
                BigDecimal number = new BigDecimal(parser.getText()).stripTrailingZeros();
                return mask(
                        Math.abs((long) number.scale()) <= MAX_PLAIN_SCALE
                                ? number.toPlainString()
                                : number.toString());
            } catch (NumberFormatException | ArithmeticException exponentPast32Bits) {
                return mask(parser.getText());
            }
        }
        return mask(parser.getText());
    }

    /** An empty text hides nothing, and stays recognisable as a missing value. */
    String mask(String text) {
        return text.isEmpty() ? text : keyed().hashString(text, UTF_8).toString();
    }

    /** Changes with the key, and tells no more of it than a masked value does. Empty without masks. */
    public String keyFingerprint() {
        return hasMasks() ? mask("Couchflow's check of mask.key") : "";
    }

    /** The same for the key and the masks together, and shorter. */
    public String fingerprint() {
        return hasMasks()
                ? mask(masks.stream().map(FieldPath::identity).sorted().collect(joining(",")))
                        .substring(0, 16)
                : "";
    }

    public void requireKey() {
        if (hasMasks()) {
            HashFunction unused = keyed();
        }
    }

    private HashFunction keyed() {
        if (hmac == null) {
            throw new SettingsException("mask needs mask.key: a long random text that you keep, such as one from"
                    + " openssl rand -hex 32.");
        }
        return hmac;
    }
}
