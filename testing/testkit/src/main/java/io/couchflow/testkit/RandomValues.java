// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded field values for sample documents. */
final class RandomValues {
    private static final String[] SYLLABLES = {
        "al", "bo", "cé", "du", "en", "fa", "gö", "hi", "is", "ju", "ka", "le", "mi", "nã", "or", "pu", "re", "sa",
        "ti", "um", "va", "zo"
    };

    // Random's algorithm is specified, so a seed gives the same documents on every JVM.
    private final Random random;

    RandomValues(long seed) {
        random = new Random(seed);
    }

    int between(int min, int max) {
        return min + random.nextInt(max - min + 1);
    }

    double decimal(int min, int max, int places) {
        int scale = (int) Math.pow(10, places);
        return (double) between(min * scale, max * scale) / scale;
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    String hex() {
        return HexFormat.of().toHexDigits(random.nextLong());
    }

    String date() {
        return LocalDate.of(2010, 1, 1).plusDays(between(0, 6_200)).toString();
    }

    /** Epoch milliseconds. */
    long time() {
        return 1_600_000_000_000L + between(0, 137_000_000) * 1_000L;
    }

    String words(int count) {
        return Stream.generate(this::word).limit(count).collect(joining(" "));
    }

    private String word() {
        return Stream.generate(() -> oneOf(SYLLABLES)).limit(between(2, 4)).collect(joining());
    }
}
