// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.util.Map;

/** What a {@link FaultProxy} does in place of a faithful answer. */
public sealed interface Fault {
    /** 200 and that many bytes of the real body, then the connection closes with the body unfinished. */
    static Fault cut(int bytes) {
        return new Cut(bytes);
    }

    /** 200 and the start of the real body, then silence. */
    static Fault stall() {
        return new Stall();
    }

    /** This answer, without asking the upstream server. */
    static Fault reply(int status, String body, Map<String, String> headers) {
        return new Reply(status, body, Map.copyOf(headers));
    }

    /** 200 and half of the real body, then a second HTTP response inside it, as when CouchDB fails mid-stream. */
    static Fault junk() {
        return new Junk();
    }

    record Cut(int bytes) implements Fault {}

    record Stall() implements Fault {}

    record Reply(int status, String body, Map<String, String> headers) implements Fault {}

    record Junk() implements Fault {}
}
