// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import javax.net.SocketFactory;

/**
 * Sockets that pause briefly during a long answer, so that they read it in larger pieces. CouchDB sends 1,490 bytes at a time, and waking a thread for
 * each would take two fifths of the reader's time.
 */
final class BatchingSockets extends SocketFactory {
    /** An answer is read without pauses up to this length. */
    private static final int LONG_ANSWER_BYTES = 64 << 10;

    /** A shorter read shows that the reader has caught up with the server. */
    private static final int SHORT_READ_BYTES = 4 << 10;

    private static final long PAUSE_NANOS = 4_000_000;

    @Override
    public Socket createSocket() {
        return new Socket() {
            private final AtomicLong answerBytes = new AtomicLong();
            private boolean caughtUp;

            @Override
            public InputStream getInputStream() throws IOException {
                return new FilterInputStream(super.getInputStream()) {
                    @Override
                    public int read(byte[] bytes, int offset, int length) throws IOException {
                        if (caughtUp && answerBytes.get() > LONG_ANSWER_BYTES) {
                            LockSupport.parkNanos(PAUSE_NANOS);
                        }
                        int read = in.read(bytes, offset, length);
                        answerBytes.addAndGet(read);
                        caughtUp = read < Math.min(length, SHORT_READ_BYTES);
                        return read;
                    }
                };
            }

            @Override
            public OutputStream getOutputStream() throws IOException {
                return new FilterOutputStream(super.getOutputStream()) {
                    @Override
                    public void write(byte[] bytes, int offset, int length) throws IOException {
                        answerBytes.set(0);
                        out.write(bytes, offset, length);
                    }
                };
            }
        };
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw onlyUnconnected();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw onlyUnconnected();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw onlyUnconnected();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw onlyUnconnected();
    }

    private static RuntimeException onlyUnconnected() {
        return new UnsupportedOperationException("OkHttp connects its sockets itself.");
    }
}
