// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import java.io.IOException;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Which requests go through an outbound proxy. Without one in the settings, Java's own properties decide. */
public final class Proxies extends ProxySelector {
    private static final String LOGIN_HEADER = "Proxy-Authorization";

    /** As the user wrote it. It may be empty. */
    final String url;

    final ProxyBypass bypass;
    private final @Nullable ProxyUrl proxy;

    Proxies(String url, String noProxy) {
        this.url = url;
        this.proxy = url.isEmpty() ? null : ProxyUrl.parse(url);
        this.bypass = new ProxyBypass(noProxy);
    }

    /** Reads the environment as curl does, which ignores {@code HTTP_PROXY} in capitals. */
    public static Proxies from(Map<String, String> environment, ServerUrl server) {
        Optional<String> variable = server.base().isHttps()
                ? firstSet(environment, "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")
                : firstSet(environment, "http_proxy", "all_proxy", "ALL_PROXY");
        String bypass = firstSet(environment, "no_proxy", "NO_PROXY")
                .map(environment::get)
                .orElse("");
        try {
            return new Proxies(variable.map(environment::get).orElse(""), bypass);
        } catch (IllegalArgumentException e) {
            if (new ProxyBypass(bypass).covers(server.base().host())) {
                return new Proxies("", "");
            }
            throw new ConfigException(variable.orElseThrow() + ": " + e.getMessage());
        }
    }

    private static Optional<String> firstSet(Map<String, String> environment, String... names) {
        return Stream.of(names)
                .filter(name -> !environment.getOrDefault(name, "").isBlank())
                .findFirst();
    }

    void apply(OkHttpClient.Builder client) {
        if (proxy == null) {
            return;
        }
        String login = proxy.login();
        // OkHttp asks before it opens a tunnel, and again if the proxy refuses.
        client.proxySelector(this).proxyAuthenticator((route, challenge) -> {
            Request request = challenge.request();
            return login.isEmpty() || request.header(LOGIN_HEADER) != null ? null : signed(request, login);
        });
    }

    private static Request signed(Request request, String login) {
        return request.newBuilder().header(LOGIN_HEADER, login).build();
    }

    /** In a tunnel the login goes with the CONNECT alone, or the server would see it. */
    Request withLogin(Request request) {
        return proxyFor(request.url())
                .filter(used -> !used.login().isEmpty() && !request.isHttps())
                .map(used -> signed(request, used.login()))
                .orElse(request);
    }

    /** For a message: " through the proxy host:port", or an empty text for a direct request. */
    String route(HttpUrl target) {
        return proxyFor(target).map(used -> " through " + used).orElse("");
    }

    private Optional<ProxyUrl> proxyFor(HttpUrl target) {
        return Optional.ofNullable(proxy).filter(given -> !bypass.covers(target.host()));
    }

    @Override
    public List<Proxy> select(URI uri) {
        return List.of(
                proxyFor(HttpUrl.get(uri.toString())).map(ProxyUrl::toProxy).orElse(Proxy.NO_PROXY));
    }

    @Override
    public void connectFailed(URI uri, SocketAddress address, IOException failure) {}
}
