// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import com.couchbase.client.java.codec.Transcoder;
import java.util.Arrays;

/** A document as Couchbase holds it. */
@SuppressWarnings("ArrayRecordComponent") // Nothing compares bodies by equals.
record Body(byte[] bytes, int flags) {
    /** Passes bodies through. The SDK's own transcoders choose the flags themselves. */
    static final Transcoder TRANSCODER = new Transcoder() {
        @Override
        public EncodedValue encode(Object input) {
            Body body = (Body) input;
            return new EncodedValue(body.bytes(), body.flags());
        }

        @Override
        public <T> T decode(Class<T> target, byte[] input, int flags) {
            return target.cast(new Body(input, flags));
        }
    };

    boolean isSameAs(Body other) {
        return flags == other.flags && Arrays.equals(bytes, other.bytes);
    }
}
