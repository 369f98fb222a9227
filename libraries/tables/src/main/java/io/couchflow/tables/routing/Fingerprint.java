// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;

/** Stands for a document of a source: 128 bits of SHA-256, as many as stand for an id that is too long for a key. */
public record Fingerprint(long high, long low) {
    public static Fingerprint of(String source, String id) {
        ByteBuffer hash = ByteBuffer.wrap(Hashing.sha256()
                .hashString(source.length() + ":" + source + id, UTF_8)
                .asBytes());
        // Zero marks a free slot.
        return new Fingerprint(hash.getLong(), hash.getLong() | 1);
    }
}
