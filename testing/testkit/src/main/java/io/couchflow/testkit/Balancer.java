// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import io.couchflow.testkit.ProxyConnection.Request;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;

/**
 * Hands each HTTP request to the next server on loopback that accepts connections. It has no health check and no
 * timeout, so a frozen server keeps its share of the requests waiting.
 */
public final class Balancer implements AutoCloseable {
    private final Listener listener = new Listener(null);
    private int turn;
    private final List<Integer> ports;

    Balancer(List<Integer> ports) {
        this.ports = List.copyOf(ports);
        listener.start(this::serve);
    }

    public static Balancer of(CouchDbClient... servers) {
        return new Balancer(Stream.of(servers)
                .map(server -> URI.create(server.url()).getPort())
                .toList());
    }

    public String url() {
        return listener.url();
    }

    @Override
    public void close() {
        listener.close();
    }

    private void serve(Socket socket) throws IOException, InterruptedException {
        ProxyConnection client = new ProxyConnection(socket);
        while (true) {
            Request request = client.read();
            new Relay("http://" + Loopback.HOST + ":" + nextPort(), "").answer(request, null, client);
            client.end();
        }
    }

    /** If all refuse, it is one of them, for which the relay answers 502. */
    private synchronized int nextPort() {
        int port = 0;
        for (int tries = 0; tries < ports.size(); tries++) {
            port = ports.get(turn++ % ports.size());
            if (Loopback.accepts(port)) {
                break;
            }
        }
        return port;
    }
}
