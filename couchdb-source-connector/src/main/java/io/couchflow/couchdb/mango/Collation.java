// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import com.ibm.icu.text.Collator;
import com.ibm.icu.util.ULocale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The order of CouchDB's view keys, which selectors use too. */
public final class Collation {
    /** Takes null, Boolean, Number, String, List, and Map with its keys in the order of the JSON. */
    public static final JsonOrder ORDER = new JsonOrder(Collation::rank, Collation::compareStrings);

    // Printable ASCII in ICU's order. Text that has nothing else is spared the loading of ICU's tables.
    private static final String ASCII = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";
    private static final int[] WEIGHTS = IntStream.range(0, 128)
            .map(c -> ASCII.indexOf(Character.toLowerCase(c)))
            .toArray();

    private static final class Icu {
        static final Collator ROOT = Collator.getInstance(ULocale.ROOT).freeze();
    }

    private Collation() {}

    @SuppressWarnings("EnumOrdinal") // the types are declared in this order
    private static int rank(@Nullable Object value) {
        return 2 * JsonType.of(value).ordinal() + (Boolean.TRUE.equals(value) ? 1 : 0);
    }

    // Case decides only where nothing else does, and then lower case comes first.
    private static int compareStrings(String a, String b) {
        for (int i = 0; i < Math.max(a.length(), b.length()); i++) {
            if (needsIcu(a, i) || needsIcu(b, i)) {
                return Icu.ROOT.compare(a, b);
            }
            int order = Integer.compare(weight(a, i), weight(b, i));
            if (order != 0) {
                return order;
            }
        }
        return b.compareTo(a);
    }

    private static boolean needsIcu(String text, int i) {
        return i < text.length() && (text.charAt(i) < ' ' || text.charAt(i) > '~');
    }

    private static int weight(String text, int i) {
        return i < text.length() ? WEIGHTS[text.charAt(i)] : -1;
    }
}
