// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;

/** Identifies a document by 128 bits of the SHA-256 of its source and id. */
public record Fingerprint(long high, long low) {
    public static Fingerprint of(String source, String id) {
        ByteBuffer hash = ByteBuffer.wrap(Hashing.sha256()
                .hashString(source.length() + ":" + source + id, UTF_8)
                .asBytes());
        // TableIndex takes a zero for a free slot.
        return new Fingerprint(hash.getLong(), hash.getLong() | 1);
    }
}
