// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimap;
import com.google.common.primitives.Ints;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers a PCRE pattern's capturing groups, and reads what refers to them. It takes two passes over the pattern. */
final class PcreGroups {
    private static final int MAX_CALL_DEPTH = 500;
    private static final int MAX_CALL_PATHS = 1_000_000;

    private static final Pattern NUMBERED = Pattern.compile("\\\\([1-9][0-9]*)");
    private static final Pattern BACK_REFERENCE = Pattern.compile(
            "\\\\g(-?\\d+)|\\\\g\\{(-?\\w+)}|\\\\k<(\\w+)>|\\\\k'(\\w+)'|\\\\k\\{(\\w+)}|\\(\\?P=(\\w+)\\)");
    private static final Pattern CALL =
            Pattern.compile("\\(\\?(R|[-+]?\\d+)\\)|\\(\\?(?:&|P>)(\\w+)\\)|\\\\g<([-+]?\\w+)>|\\\\g'([-+]?\\w+)'");
    private static final Pattern START =
            Pattern.compile("\\((?:\\?P?<(?!\\d)(\\w{1,32})>|\\?'(?!\\d)(\\w{1,32})'|(?![?*]))");

    private final PcreReader source;
    private final Map<String, Integer> names = new HashMap<>();
    private final Deque<Integer> open = new ArrayDeque<>();
    // The groups that each group holds or calls. Group 0 is the whole pattern.
    private final Multimap<Integer, Integer> inner = ArrayListMultimap.create();
    private int count;
    private int total = Integer.MAX_VALUE;
    private boolean referenced;
    private boolean called;
    private boolean renumbered;

    PcreGroups(PcreReader source) {
        this.source = source;
    }

    void startSecondPass() {
        if (renumbered && (referenced || called)) {
            throw source.unsupported("a reference to a group together with (?|, (?(?= or a repeated name");
        }
        if (referenced && called) {
            throw source.unsupported("a back reference together with a subroutine call");
        }
        total = count;
        count = 0;
        inner.clear();
    }

    /** Joni walks every path through the calls as it compiles, and each further call can double their number. */
    void checkCalls() {
        if (called) {
            countPaths(0, new HashSet<>(), 0);
        }
    }

    private int countPaths(int group, Set<Integer> path, int pathsSoFar) {
        int paths = pathsSoFar + 1;
        if (paths > MAX_CALL_PATHS || path.size() > MAX_CALL_DEPTH) {
            throw source.unsupported("subroutine calls that nest too deep");
        }
        if (path.add(group)) {
            for (int next : inner.get(group)) {
                paths = countPaths(next, path, paths);
            }
            path.remove(group);
        }
        return paths;
    }

    private void enter(int group) {
        inner.put(Iterables.getFirst(open, 0), group);
    }

    /** Notes that Joni's numbers for the groups will not be PCRE's. */
    void renumber() {
        renumbered = true;
    }

    boolean isCalled() {
        return called;
    }

    /** Reads the start of a capturing group, if one is next. */
    boolean start() {
        MatchResult start = source.take(START);
        if (start == null) {
            return false;
        }
        enter(++count);
        open.push(count);
        String name = captured(start);
        renumbered |= !name.isEmpty() && names.computeIfAbsent(name, unused -> count) != count;
        return true;
    }

    /** Joni allows no capture in a negative lookbehind, so nothing is captured without need. */
    String end(String body) {
        open.pop();
        return (referenced || called ? "(" : "(?:") + body + ")";
    }

    /** Reads a back reference or a subroutine call, if one is next, and returns it in Joni's syntax. */
    @Nullable
    String reference(boolean caseless) {
        MatchResult reference = source.take(CALL);
        if (reference != null) {
            called = true;
            int group = reference.group().equals("(?R)") ? 0 : resolve(captured(reference));
            enter(group);
            // PCRE does not backtrack into a call.
            return "(?>\\g<" + group + ">)";
        }
        if ((reference = source.take(NUMBERED)) != null) {
            Integer number = Ints.tryParse(reference.group(1));
            // Otherwise it is a character in octal.
            if (number == null || (number >= 8 && number > count)) {
                source.putBack(reference);
                return null;
            }
        } else if ((reference = source.take(BACK_REFERENCE)) == null) {
            if (source.sees("\\g") || source.sees("\\k")) {
                throw source.invalid("\\g or \\k lacks its group");
            }
            return null;
        }
        // Without a second branch, Joni's possessive repeat of an empty capture never ends.
        return (caseless ? "(?i:\\k<" : "(?:\\k<") + referTo(captured(reference)) + ">|(?!))";
    }

    /** Returns the number of a group whose capture the pattern depends on. */
    int referTo(String group) {
        int number = resolve(group);
        if (open.contains(number)) {
            throw source.unsupported("a reference to a group from inside it");
        }
        referenced = true;
        return number;
    }

    static String captured(MatchResult match) {
        for (int i = 1; i <= match.groupCount(); i++) {
            if (match.group(i) != null) {
                return match.group(i);
            }
        }
        return "";
    }

    private int resolve(String group) {
        Integer written = Ints.tryParse(group.startsWith("+") ? group.substring(1) : group);
        int number = written == null
                ? names.getOrDefault(group, Integer.MAX_VALUE)
                : group.startsWith("+") ? count + written : written < 0 ? count + 1 + written : written;
        if (number > total || (number <= 0 && !group.equals("0"))) {
            throw source.invalid("there is no group " + group);
        }
        return number;
    }
}
