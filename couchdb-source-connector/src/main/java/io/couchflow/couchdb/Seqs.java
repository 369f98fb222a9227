// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The little that may be read from a seq. */
final class Seqs {
    static final String BEGINNING = "0";
    static final String NOW = "now";

    private static final Pattern SEQ = Pattern.compile("\\d{1,18}(-[A-Za-z0-9_=-]+)?");
    private static final Pattern COUNTER = Pattern.compile("^\\d{1,18}");

    private Seqs() {}

    static boolean isSeq(String text) {
        return SEQ.matcher(text).matches();
    }

    /** As from PouchDB Server or CouchDB 1, which have one copy of one shard. */
    static boolean isNumber(String seq) {
        return COUNTER.matcher(seq).matches();
    }

    /** The number in front: the sum of the shards' counters. It is a hint, and differs between replicas. */
    static long counter(String seq) {
        Matcher digits = COUNTER.matcher(seq);
        return digits.find() ? Long.parseLong(digits.group()) : 0;
    }

    static String start(String setting) {
        if (setting.isEmpty() || setting.equalsIgnoreCase("beginning")) {
            return BEGINNING;
        }
        return setting.equalsIgnoreCase(NOW) ? NOW : setting;
    }

    static void checkStart(String setting) {
        if (!start(setting).equals(NOW) && !isSeq(start(setting))) {
            throw new IllegalArgumentException(
                    "Give beginning, now, or a whole seq as CouchDB wrote it, such as 42-g1AAAA...");
        }
    }
}
