// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Bytes;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.zip.InflaterInputStream;

/**
 * What a seq says of each shard copy that it was read from. The format is CouchDB's private one, an Erlang term in
 * base64url, so no position is ever made from it.
 */
final class ShardCounters {
    private static final int VERSION = 131;
    private static final int COMPRESSED = 80;
    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_DEPTH = 8;
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");

    /** One node's copy of one range of a database. */
    record ShardCopy(String node, String range) {
        boolean holds(long hash) {
            long[] ends = numbers(range);
            return ends.length == 2 && ends[0] <= hash && hash <= ends[1];
        }
    }

    private ShardCounters() {}

    /** Texts that differ when a copy has changed. A seq in another format is itself the text of one nameless copy. */
    static Map<ShardCopy, String> of(String seq) {
        try {
            Map<ShardCopy, String> counters = new HashMap<>();
            for (Object shard : (List<?>) decode(seq)) {
                List<?> parts = (List<?>) shard;
                counters.put(
                        new ShardCopy(parts.get(0).toString(), parts.get(1).toString()),
                        parts.get(2).toString());
            }
            return counters;
        } catch (IOException | IllegalArgumentException | ClassCastException | IndexOutOfBoundsException otherFormat) {
            return Map.of(new ShardCopy("", ""), seq);
        }
    }

    /** The counter of the shard whose range holds a hash, or nothing if the seq does not tell. */
    static OptionalLong ofShardWith(long hash, String seq) {
        return of(seq).entrySet().stream()
                .filter(shard -> shard.getKey().holds(hash))
                .flatMapToLong(shard -> LongStream.of(numbers(shard.getValue())))
                .findFirst();
    }

    static long[] numbers(String term) {
        return NUMBER.matcher(term)
                .results()
                .limit(2)
                .mapToLong(found -> Long.parseLong(found.group()))
                .toArray();
    }

    static boolean namesSeveralNodes(String seq) {
        return of(seq).keySet().stream().map(ShardCopy::node).distinct().count() > 1;
    }

    private static Object decode(String seq) throws IOException {
        DataInputStream in = stream(Base64.getUrlDecoder().decode(seq.substring(seq.indexOf('-') + 1)));
        if (in.read() != VERSION) {
            throw new IOException("no Erlang term");
        }
        in.mark(1);
        if (in.read() != COMPRESSED) {
            in.reset();
            return term(in, 0);
        }
        int size = Math.min(in.readInt(), MAX_BYTES);
        try (InflaterInputStream inflated = new InflaterInputStream(in)) {
            return term(stream(inflated.readNBytes(size)), 0);
        }
    }

    /** The tags are those of Erlang's external term format. Lists and tuples become lists, and the rest texts. */
    private static Object term(DataInputStream in, int depth) throws IOException {
        return switch (depth > MAX_DEPTH ? -1 : in.read()) {
            case 97 -> Integer.toString(in.readUnsignedByte());
            case 98 -> Integer.toString(in.readInt());
            case 110 -> {
                byte[] digits = new byte[in.readUnsignedByte()];
                int sign = in.readBoolean() ? -1 : 1;
                in.readFully(digits);
                Bytes.reverse(digits);
                yield new BigInteger(sign, digits).toString();
            }
            case 115, 119 -> text(in, in.readUnsignedByte());
            case 100, 107, 118 -> text(in, in.readUnsignedShort());
            case 109 -> text(in, in.readInt());
            case 104 -> terms(in, in.readUnsignedByte(), depth);
            case 106 -> List.of();
            case 108 -> {
                List<Object> elements = terms(in, in.readInt(), depth);
                in.skipNBytes(1); // the empty tail
                yield elements;
            }
            default -> throw new IOException("an unknown tag");
        };
    }

    private static List<Object> terms(DataInputStream in, int count, int depth) throws IOException {
        List<Object> terms = new ArrayList<>();
        while (terms.size() < count) {
            terms.add(term(in, depth + 1));
        }
        return terms;
    }

    private static String text(DataInputStream in, int length) throws IOException {
        return new String(in.readNBytes(length), ISO_8859_1);
    }

    private static DataInputStream stream(byte[] bytes) {
        return new DataInputStream(new ByteArrayInputStream(bytes));
    }
}
