// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Identifiers;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The condition, always true, by which a view says that Couchflow made it, for which source, and from what. It is part
 * of the view because MySQL cannot create a view and write a row about it in one transaction.
 *
 * @param name a hash of the view's name, so that a user's copy of the view is not taken for Couchflow's
 */
public record ViewStamp(String name, String source, String definition) {
    private static final int VERSION = 1;
    private static final Pattern FORM = Pattern.compile("'couchflow view (\\d+) (\\w+) (\\w+) (\\w+)'");

    public static ViewStamp of(String name, String source, String definition) {
        return new ViewStamp(hash(name), hash(source), hash(definition));
    }

    /** Empty for a view that Couchflow did not make. */
    static Optional<ViewStamp> in(String name, String viewText) {
        Matcher found = FORM.matcher(viewText);
        while (found.find()) {
            if (found.group(2).equals(hash(name))) {
                if (!found.group(1).equals(String.valueOf(VERSION))) {
                    throw new InputException("The view " + Json.quote(name)
                            + " was made by a newer release of Couchflow. Upgrade this one.");
                }
                return Optional.of(new ViewStamp(found.group(2), found.group(3), found.group(4)));
            }
        }
        return Optional.empty();
    }

    public static String hash(String text) {
        return Identifiers.hash(text, 16);
    }

    public String condition() {
        return "'couchflow view " + VERSION + " " + name + " " + source + " " + definition + "' <> ''";
    }
}
