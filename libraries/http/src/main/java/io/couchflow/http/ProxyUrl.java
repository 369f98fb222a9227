// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import java.net.InetSocketAddress;
import java.net.Proxy;
import java.util.Locale;
import okhttp3.HttpUrl;

/**
 * An outbound proxy, written as for curl.
 *
 * @param login the value of {@code Proxy-Authorization}, or an empty text
 */
record ProxyUrl(Proxy.Type type, String host, int port, String login) {
    private static final int DEFAULT_PORT = 1080;

    /** The messages never repeat the text: it may hold a password. */
    static ProxyUrl parse(String text) {
        String[] parts =
                (text.contains("://") ? text : "http://" + text).strip().split("://", 2);
        Proxy.Type type = switch (parts[0].toLowerCase(Locale.ROOT)) {
            case "http" -> Proxy.Type.HTTP;
            case "socks5", "socks5h" -> Proxy.Type.SOCKS;
            default ->
                throw new IllegalArgumentException("A proxy's address begins with http:// or socks5://. An http://"
                        + " proxy carries https:// requests too, and cannot read them.");
        };
        ServerUrl url = ServerUrl.parse("http://" + parts[1]);
        if (type == Proxy.Type.SOCKS && !url.username().isEmpty()) {
            throw new IllegalArgumentException("Only an http:// proxy can have a login.");
        }
        HttpUrl base = url.base();
        return new ProxyUrl(
                type,
                base.host(),
                parts[1].matches(".*:\\d+(/.*)?") ? base.port() : DEFAULT_PORT,
                url.basicAuthorization());
    }

    /** Its name is looked up anew for each connection. */
    Proxy toProxy() {
        return new Proxy(type, InetSocketAddress.createUnresolved(host, port));
    }

    @Override
    public String toString() {
        return "the proxy " + host + ":" + port;
    }
}
