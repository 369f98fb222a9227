// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.NumberInput;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.ArrayShape;
import io.couchflow.tables.catalog.Kind;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A cursor on JSON that knows the plainest forms of its tokens. It never judges the rest, but gives up. */
final class PlainJson {
    /** The input may be valid or not. */
    static final class Unusual extends Exception {
        private Unusual() {
            super(null, null, false, false);
        }
    }

    @SuppressWarnings("StaticAssignmentOfThrowable") // it has no stack trace
    private static final Unusual UNUSUAL = new Unusual();

    /** The powers that a double holds exactly, as it does 15 digits. So their quotient is correctly rounded. */
    private static final double[] TENS = {
        1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
    };

    private static final int MAX_INTEGER_DIGITS = 18;
    private static final int MAX_FRACTION_DIGITS = 40;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    final byte[] bytes;
    int at;

    /** The last number, if it was an integer. */
    long whole;

    /** The last number. */
    double number;

    /** The bits of all text since this was cleared. Without a high one it was ASCII. */
    private long textBits;

    PlainJson(byte[] bytes) {
        this.bytes = bytes;
    }

    static Unusual unusual() {
        return UNUSUAL;
    }

    static void require(boolean usual) throws Unusual {
        if (!usual) {
            throw UNUSUAL;
        }
    }

    /** The next token's first byte, or 0 at the end. Tabs are left to {@link ArrayMarks}. */
    byte peek() {
        byte next = byteAt(at);
        return next > ' ' ? next : afterSpace();
    }

    private byte afterSpace() {
        byte next = byteAt(at);
        while (next == ' ' || next == '\n' || next == '\r') {
            next = byteAt(++at);
        }
        return next;
    }

    boolean skip(char token) {
        boolean found = peek() == token;
        at += found ? 1 : 0;
        return found;
    }

    void literal(String word) throws Unusual {
        for (int i = 0; i < word.length(); i++) {
            require(byteAt(at++) == word.charAt(i));
        }
    }

    /** Moves past the rest of a string without escapes, and returns where its text ends. */
    int plainText() throws Unusual {
        int end = endOfPlainText(at);
        require(byteAt(end) == '"');
        at = end + 1;
        return end;
    }

    String string() throws Unusual {
        int start = at;
        textBits = 0;
        if (!skipString(true)) {
            return (textBits & HIGH_BITS) == 0 ? ascii(start + 1, at - 1) : text(start + 1, at - 1);
        }
        try (JsonParser parser = Json.FACTORY.createParser(text(start, at))) {
            String text = parser.nextTextValue();
            require(text.indexOf('\0') < 0);
            return text;
        } catch (IOException e) {
            throw UNUSUAL;
        }
    }

    /** Says whether the string has escapes. The digits of a Unicode escape are not checked. */
    boolean skipString(boolean unicodeEscapes) throws Unusual {
        boolean escapes = false;
        int end = endOfPlainText(at + 1);
        for (; byteAt(end) != '"'; end = endOfPlainText(end + 2)) {
            byte escaped = byteAt(end + 1);
            require(byteAt(end) == '\\' && ("\"\\/bfnrt".indexOf(escaped) >= 0 || (unicodeEscapes && escaped == 'u')));
            escapes = true;
        }
        at = end + 1;
        return escapes;
    }

    /** Java decodes bad UTF-8 as U+FFFD. */
    String text(int from, int to) throws Unusual {
        String text = new String(bytes, from, to - from, UTF_8);
        require(text.indexOf('\uFFFD') < 0);
        return text;
    }

    /** Reads a number without an exponent. One that has it leaves the cursor on a letter, where no token may begin. */
    ArrayShape.Sort number() throws Unusual {
        int start = at;
        boolean negative = byteAt(start) == '-';
        int first = negative ? start + 1 : start;
        long digits = digits(first, 0);
        int count = at - first;
        require(count > 0 && count <= MAX_INTEGER_DIGITS && (count == 1 || bytes[first] != '0'));
        if (byteAt(at) != '.') {
            whole = negative ? -digits : digits;
            number = (double) whole;
            return Kind.isExactAsDouble(whole) ? ArrayShape.Sort.SMALL_INTEGER : ArrayShape.Sort.LARGE_INTEGER;
        }
        int fraction = at + 1;
        digits = digits(fraction, digits);
        int places = at - fraction;
        require(places > 0 && places <= MAX_FRACTION_DIGITS);
        number = count + places < TENS.length
                ? (double) digits / (negative ? -TENS[places] : TENS[places])
                : NumberInput.parseDouble(ascii(start, at), true);
        return ArrayShape.Sort.FRACTION;
    }

    private long digits(int from, long before) {
        long value = before;
        int end = from;
        for (int digit = byteAt(end) - '0'; digit >= 0 && digit <= 9; digit = byteAt(++end) - '0') {
            value = value * 10 + digit;
        }
        at = end;
        return value;
    }

    @SuppressWarnings("deprecation") // the one constructor that only copies
    private String ascii(int from, int to) {
        return new String(bytes, 0, from, to - from);
    }

    /** Finds the first quote, backslash or control character, eight bytes at a time. */
    private int endOfPlainText(int from) {
        for (int offset = from; ; offset += Long.BYTES) {
            long word = word(bytes, offset);
            // A byte that is below what is taken from it borrows, which sets its high bit.
            long ends = (((word ^ ('"' * ONES)) - ONES) | ((word ^ ('\\' * ONES)) - ONES) | (word - ' ' * ONES))
                    & ~word
                    & HIGH_BITS;
            if (ends != 0) {
                textBits |= word & (ends ^ (ends - 1));
                return offset + (Long.numberOfTrailingZeros(ends) >>> 3);
            }
            textBits |= word;
        }
    }

    /** Eight bytes, the first lowest, with zeros past the end. */
    static long word(byte[] bytes, int offset) {
        if (offset <= bytes.length - Long.BYTES) {
            return (long) WORDS.get(bytes, offset);
        }
        long word = 0;
        for (int i = bytes.length - 1; i >= offset; i--) {
            word = (word << 8) | (bytes[i] & 0xFF);
        }
        return word;
    }

    private byte byteAt(int offset) {
        return offset < bytes.length ? bytes[offset] : 0;
    }
}
