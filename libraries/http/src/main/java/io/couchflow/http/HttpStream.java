// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import io.couchflow.errors.ServerException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;
import okhttp3.Call;
import okhttp3.Protocol;
import okhttp3.Response;
import okio.BufferedSource;

/** An answer's body as it arrives. A failure of the network is thrown as a {@link ServerException}. */
final class HttpStream extends InputStream {
    private final Call call;
    private final BufferedSource body;
    private final Function<IOException, ServerException> failures;
    private final Runnable whenClosed;
    private boolean ended;

    HttpStream(Call call, Response response, Function<IOException, ServerException> failures, Runnable whenClosed) {
        this.call = call;
        this.body = response.body().source();
        this.failures = failures;
        this.whenClosed = whenClosed;
        if (response.protocol() == Protocol.HTTP_1_1) {
            // The socket has the same timeout. Okio's own wakes a thread for each of the server's small chunks.
            body.timeout().clearTimeout();
        }
    }

    /** Reads all of it, and closes it. */
    byte[] readWhole(long maxBytes) {
        try (HttpStream unused = this) {
            if (body.request(maxBytes + 1)) {
                throw new RequestLimits.Exceeded(body.getBuffer());
            }
            ended = true;
            return body.readByteArray();
        } catch (IOException e) {
            throw failures.apply(e);
        }
    }

    @Override
    public int read(byte[] bytes, int offset, int length) {
        try {
            int read = body.read(bytes, offset, length);
            ended = read < 0;
            return read;
        } catch (IOException e) {
            throw failures.apply(e);
        }
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    /** Before the end it drops the connection, which is how the server learns to stop. */
    @Override
    public void close() throws IOException {
        if (!ended) {
            call.cancel();
        }
        whenClosed.run();
        body.close();
    }
}
