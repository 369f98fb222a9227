// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A TCP proxy on loopback that delivers what a client sends late, as a long wire would, without limiting its rate. */
public final class DelayProxy implements AutoCloseable {
    private final Listener listener = new Listener(null);
    private final int upstreamPort;
    private final Duration delay;

    public DelayProxy(int upstreamPort, Duration delay) {
        this.upstreamPort = upstreamPort;
        this.delay = delay;
        listener.start(this::serve);
    }

    public int port() {
        return URI.create(listener.url()).getPort();
    }

    /** Closes the open connections, and says whether there were any. New ones are served as before. */
    public boolean cut() {
        return listener.hangUp();
    }

    @Override
    public void close() {
        listener.close();
    }

    /**
     * CouchDB streams in pieces of about a packet, and waking for each would take the cores that a benchmark measures.
     * So a reply's first bytes pass at once, and the rest gather for a twentieth of the delay.
     */
    private void copyReplies(InputStream in, OutputStream out) throws IOException {
        byte[] buffer = new byte[1 << 17];
        for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
            out.write(buffer, 0, length);
            if (length < buffer.length / 4) {
                LockSupport.parkNanos(delay.toNanos() / 20);
            }
        }
    }

    // A copy fails only when one side has hung up, and the loop below then ends too.
    @SuppressWarnings("FutureReturnValueIgnored")
    private void serve(Socket client) throws IOException {
        ExecutorService replies = Executors.newSingleThreadExecutor();
        ScheduledExecutorService requests = Executors.newSingleThreadScheduledExecutor();
        try (Socket upstream = new Socket()) {
            upstream.connect(Loopback.address(upstreamPort));
            upstream.setTcpNoDelay(true);
            client.setTcpNoDelay(true);
            replies.submit(() -> {
                try (client) {
                    copyReplies(upstream.getInputStream(), client.getOutputStream());
                    return null;
                }
            });
            InputStream in = client.getInputStream();
            byte[] buffer = new byte[65_536];
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                byte[] chunk = Arrays.copyOf(buffer, length);
                requests.schedule(
                        () -> {
                            upstream.getOutputStream().write(chunk);
                            return chunk.length;
                        },
                        delay.toNanos(),
                        TimeUnit.NANOSECONDS);
            }
        } finally {
            requests.shutdownNow();
            replies.shutdownNow();
        }
    }
}
