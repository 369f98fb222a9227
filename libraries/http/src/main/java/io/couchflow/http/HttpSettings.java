// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import java.time.Duration;

/**
 * How a client reaches its server.
 *
 * @param url the address, with the user and password
 * @param timeout how long the server may send nothing
 * @param name what a failure of the network calls the server, or an empty text for its address
 */
public record HttpSettings(ServerUrl url, Tls tls, Proxies proxies, Duration timeout, String name) {
    public RequestLimits defaultLimits() {
        return new RequestLimits(timeout, RequestLimits.MAX_BYTES);
    }

    /** Well within the client's own timeout, and within the minute that proxies and Cloudant allow. */
    public String longPollMillis() {
        return Long.toString(Math.min(10_000, timeout.toMillis() / 2));
    }
}
