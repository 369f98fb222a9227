// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import io.couchflow.testkit.ProxyConnection.Request;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A reverse proxy on loopback that records requests and breaks chosen ones. A request is described as
 * {@code METHOD /raw/path?query}, as the client sent it. An upstream server that is down gives 502.
 */
public final class FaultProxy implements AutoCloseable {
    private record Rule(Predicate<String> request, Fault fault) {}

    private final Listener listener;
    private final Relay relay;
    private final List<String> requests = new ArrayList<>();
    private final List<Rule> once = new ArrayList<>();
    private final List<Rule> standing = new ArrayList<>();
    private int authorized;
    private int active;
    private int peak;

    private FaultProxy(Listener listener, Relay relay) {
        this.listener = listener;
        this.relay = relay;
    }

    public static FaultProxy start(String upstreamUrl) {
        return start(upstreamUrl, "", null);
    }

    /** Serves only under a prefix such as {@code /couch}. With TLS, it demands a client certificate. */
    public static FaultProxy start(String upstreamUrl, String pathPrefix, @Nullable SSLContext tls) {
        String prefix = ("/" + pathPrefix).replaceFirst("^/+", "/").replaceFirst("/$", "");
        FaultProxy proxy = new FaultProxy(new Listener(tls), new Relay(upstreamUrl, prefix));
        proxy.listener.start(proxy::serve);
        return proxy;
    }

    /** Stands in for the upstream URL, so it includes the path prefix. */
    public String url() {
        return listener.url() + relay.pathPrefix();
    }

    public synchronized List<String> requests() {
        return List.copyOf(requests);
    }

    /** How many requests have had an {@code Authorization} header. */
    public synchronized int passwordsOffered() {
        return authorized;
    }

    /** The most requests in progress at once. One that its client abandoned counts until a write to it fails. */
    public synchronized int peakConcurrency() {
        return peak;
    }

    /** Breaks the next matching request. Such faults queue up, and come before those of {@link #always}. */
    public synchronized void inject(Predicate<String> request, Fault fault) {
        once.add(new Rule(request, fault));
    }

    public synchronized void always(Predicate<String> request, Fault fault) {
        standing.add(new Rule(request, fault));
    }

    /** Removes all faults. The recorded requests stay. */
    public synchronized void clear() {
        once.clear();
        standing.clear();
    }

    @Override
    public void close() {
        listener.close();
    }

    private void serve(Socket socket) throws IOException, InterruptedException {
        ProxyConnection client = new ProxyConnection(socket);
        // A request leaves the count before its response ends, so one client's requests never seem to overlap.
        while (answer(client.read(), client)) {
            client.end();
        }
    }

    private boolean answer(Request request, ProxyConnection client) throws IOException, InterruptedException {
        try {
            return relay.answer(request, admit(request), client);
        } finally {
            synchronized (this) {
                active--;
            }
        }
    }

    private synchronized @Nullable Fault admit(Request whole) {
        String request = whole.line();
        requests.add(request);
        authorized += whole.headers().containsKey("Authorization") ? 1 : 0;
        peak = Math.max(peak, ++active);
        for (Iterator<Rule> rules = once.iterator(); rules.hasNext(); ) {
            Rule rule = rules.next();
            if (rule.request().test(request)) {
                rules.remove();
                return rule.fault();
            }
        }
        return standing.stream()
                .filter(rule -> rule.request().test(request))
                .map(Rule::fault)
                .findFirst()
                .orElse(null);
    }
}
