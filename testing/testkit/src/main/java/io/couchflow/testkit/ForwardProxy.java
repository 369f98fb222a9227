// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.testkit.ProxyConnection.Request;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** An outbound proxy on loopback. Whatever host it is asked for, it connects to that port on loopback. */
public final class ForwardProxy implements AutoCloseable {
    private final Listener listener = new Listener(null);
    private final List<String> requests = new CopyOnWriteArrayList<>();

    private ForwardProxy() {}

    /** It wants a login, which is given as {@code name:password}. */
    public static ForwardProxy http(String login) {
        ForwardProxy proxy = new ForwardProxy();
        String header = "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
        proxy.listener.start(socket -> proxy.serveHttp(socket, header));
        return proxy;
    }

    public static ForwardProxy socks5() {
        ForwardProxy proxy = new ForwardProxy();
        proxy.listener.start(proxy::serveSocks);
        return proxy;
    }

    /** Its host and port. */
    public String address() {
        return URI.create(listener.url()).getAuthority();
    }

    /** What it has passed on, as {@code GET http://host:port/path} or {@code CONNECT host:port}. */
    public List<String> requests() {
        return List.copyOf(requests);
    }

    @Override
    public void close() {
        listener.close();
    }

    private void serveHttp(Socket socket, String login) throws IOException, InterruptedException {
        ProxyConnection client = new ProxyConnection(socket);
        while (true) {
            Request request = client.read();
            if (!List.of(login).equals(request.headers().remove("Proxy-Authorization"))) {
                client.begin(407, Map.of("Proxy-Authenticate", List.of("Basic realm=\"proxy\"")));
            } else if (request.method().equals("CONNECT")) {
                requests.add(request.line());
                int port = URI.create("//" + request.target()).getPort();
                tunnel(socket, port, "HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
                return;
            } else {
                requests.add(request.line());
                String origin = request.target().replaceFirst("(?<=[^/])/(?!/).*", "");
                new Relay("http://" + Loopback.HOST + ":" + URI.create(origin).getPort(), origin)
                        .answer(request, null, client);
            }
            client.end();
        }
    }

    private void serveSocks(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        in.skipNBytes(1);
        in.skipNBytes(in.readUnsignedByte());
        socket.getOutputStream().write(new byte[] {5, 0});
        in.skipNBytes(3);
        boolean isName = in.readUnsignedByte() == 3;
        in.skipNBytes(isName ? in.readUnsignedByte() : 4);
        int port = in.readUnsignedShort();
        requests.add("CONNECT " + Loopback.HOST + ":" + port);
        tunnel(socket, port, new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0});
    }

    private static void tunnel(Socket client, int port, byte[] success) throws IOException {
        try (Socket server = new Socket()) {
            server.connect(Loopback.address(port));
            client.getOutputStream().write(success);
            Thread back = new Thread(() -> {
                try (client) {
                    server.getInputStream().transferTo(client.getOutputStream());
                } catch (IOException e) {
                    // Either side may hang up.
                }
            });
            back.setDaemon(true);
            back.start();
            client.getInputStream().transferTo(server.getOutputStream());
        }
    }
}
