// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import okhttp3.Request;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class HttpTransportTest {
    private static final int CONNECTIONS = 4;

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** The first connections answer once, and then fall silent, as if a balancer had tied them to a node that froze. */
    @Test
    void afterOneTimeoutItLeavesEveryKeptAliveConnection() throws IOException {
        CountDownLatch allOpen = new CountDownLatch(CONNECTIONS);
        Set<InetSocketAddress> used = ConcurrentHashMap.newKeySet();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0), 0);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            if (used.add(exchange.getRemoteAddress())) {
                allOpen.countDown();
                Uninterruptibles.awaitUninterruptibly(allOpen);
                exchange.sendResponseHeaders(204, -1);
                exchange.close();
            }
        });
        server.start();
        String url = "http://127.0.0.1:" + server.getAddress().getPort();
        HttpSettings settings = new HttpSettings(
                ServerUrl.parse(url), Tls.trusting("", ""), new Proxies("", ""), Duration.ofSeconds(30), "");
        Request request = new Request.Builder().url(url).build();
        try (HttpTransport transport = new HttpTransport(settings, false)) {
            Supplier<HttpReply> ask = () -> transport.exchange(request, settings.defaultLimits());
            Stream.generate(() -> CompletableFuture.supplyAsync(ask, threads))
                    .limit(CONNECTIONS)
                    .toList()
                    .forEach(CompletableFuture::join);

            assertThatThrownBy(() -> transport.exchange(request, new RequestLimits(Duration.ofMillis(100), 1)))
                    .hasMessageContaining("did not answer in time");
            assertThat(ask.get().status()).isEqualTo(204);
        } finally {
            server.stop(0);
        }
    }
}
