// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;

/** The hosts that are reached without the proxy, in the form of curl's {@code no_proxy}. */
record ProxyBypass(String text) {
    boolean covers(String host) {
        List<String> entries =
                Splitter.onPattern("[\\s,]+").omitEmptyStrings().splitToList(text.toLowerCase(Locale.ROOT));
        return entries.equals(List.of("*"))
                || entries.stream()
                        .anyMatch(entry ->
                                InetAddresses.isInetAddress(host) ? isInRange(host, entry) : isInDomain(host, entry));
    }

    private static boolean isInDomain(String host, String domain) {
        CharMatcher dots = CharMatcher.is('.');
        return ("." + dots.trimFrom(host)).endsWith("." + dots.trimFrom(domain));
    }

    /** The range is an address, with or without a prefix length. */
    private static boolean isInRange(String host, String range) {
        String[] parts = CharMatcher.anyOf("[]").removeFrom(range).split("/", 2);
        if (!InetAddresses.isInetAddress(parts[0])) {
            return false;
        }
        byte[] address = InetAddresses.forString(host).getAddress();
        byte[] network = InetAddresses.forString(parts[0]).getAddress();
        int all = network.length * Byte.SIZE;
        Integer prefix = parts.length == 1 ? Integer.valueOf(all) : Ints.tryParse(parts[1]);
        int differing =
                new BigInteger(1, address).xor(new BigInteger(1, network)).bitLength();
        return address.length == network.length && prefix != null && differing <= all - prefix;
    }
}
