// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** Accepts connections on loopback and serves each on a thread of its own. */
final class Listener implements AutoCloseable {
    interface Handler {
        void serve(Socket socket) throws IOException, InterruptedException;
    }

    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final ServerSocket server;
    private final @Nullable SSLContext tls;

    Listener(@Nullable SSLContext tls) {
        this.tls = tls;
        try {
            server = new ServerSocket();
            server.bind(Loopback.address(0), 1_024);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String url() {
        return (tls == null ? "http://" : "https://") + Loopback.HOST + ":" + server.getLocalPort();
    }

    void start(Handler handler) {
        inBackground(() -> {
            try {
                while (true) {
                    Socket socket = server.accept();
                    sockets.add(socket);
                    inBackground(() -> serve(socket, handler));
                }
            } catch (IOException e) {
                // Closing the server socket is what ends the loop.
            }
        });
    }

    @Override
    public void close() {
        try {
            server.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        hangUp();
    }

    /** Closes the open connections, and says whether there were any. */
    boolean hangUp() {
        List<Socket> open = List.copyOf(sockets);
        try {
            for (Socket socket : open) {
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return !open.isEmpty();
    }

    private void serve(Socket socket, Handler handler) {
        try (socket;
                Socket secured = secure(socket)) {
            if (!server.isClosed()) {
                handler.serve(secured);
            }
        } catch (IOException e) {
            // A peer that hangs up or fails the handshake ends only its own connection.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            sockets.remove(socket);
        }
    }

    private Socket secure(Socket plain) throws IOException {
        if (tls == null) {
            return plain;
        }
        SSLSocket socket = (SSLSocket) tls.getSocketFactory().createSocket(plain, null, true);
        socket.setNeedClientAuth(true);
        return socket;
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "testkit-proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
