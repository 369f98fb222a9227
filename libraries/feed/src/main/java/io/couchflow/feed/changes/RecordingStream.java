// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.changes;

import io.couchflow.http.RequestLimits;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import okio.Buffer;

/** Keeps the bytes that a parser reads, so that values can be sliced out of them. Offsets count from the stream's start. */
final class RecordingStream extends FilterInputStream {
    private final Buffer kept = new Buffer();
    private long keptFrom;
    private long limit;

    RecordingStream(InputStream in) {
        super(in);
    }

    /** Past this offset, reading throws {@link RequestLimits.Exceeded}. */
    void limitTo(long offset) {
        limit = offset;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (keptFrom + kept.size() > limit) {
            throw new RequestLimits.Exceeded(kept);
        }
        int read = in.read(bytes, offset, length);
        kept.write(bytes, offset, Math.max(0, read));
        return read;
    }

    void forgetBefore(long offset) throws IOException {
        kept.skip(offset - keptFrom);
        keptFrom = offset;
    }

    /** Returns these bytes, and forgets them with all before. */
    byte[] take(long start, long end) throws IOException {
        forgetBefore(start);
        keptFrom = end;
        return kept.readByteArray(end - start);
    }
}
