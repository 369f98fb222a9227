// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.couchflow.errors.SettingsException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the destination that a user means. */
public final class Destinations {
    /** Whatever may hold a password is an address, and so is never shown as the name of a file. */
    private static final Pattern SCHEME = Pattern.compile("(?s)(.*?)://.*|[^/\\\\]*:[^/\\\\].*@.*");

    private static final String FILE_TYPE = "sqlite";

    private static final List<TargetType> TYPES =
            ImmutableList.copyOf(ServiceLoader.load(TargetType.class, TargetType.class.getClassLoader()));

    private Destinations() {}

    public static List<String> typeNames() {
        return TYPES.stream().map(type -> type.names().get(0)).toList();
    }

    /**
     * The type follows from the address, and the address from the type and the environment.
     *
     * @param type empty, or a {@link TargetType}'s name
     * @param address empty, or a file or URL
     */
    public static Destination of(String type, String address, Map<String, String> environment) {
        Matcher url = SCHEME.matcher(address);
        TargetType implied = named(url.matches() ? Strings.nullToEmpty(url.group(1)) : FILE_TYPE);
        TargetType chosen = type.isEmpty() ? implied : named(type);
        String name = chosen.names().get(0);
        if (!address.isEmpty() && (!chosen.equals(implied) || (url.matches() && name.equals(FILE_TYPE)))) {
            throw new SettingsException(
                    "The " + OptionNames.OUTPUT + " is not the address of a database of the type " + name + ".");
        }
        return chosen.destination(address, environment);
    }

    private static TargetType named(String given) {
        String name = given.toLowerCase(Locale.ROOT).replaceFirst("^jdbc:", "");
        List<String> known = typeNames();
        return TYPES.stream()
                .filter(type -> type.names().contains(name))
                .findFirst()
                .orElseThrow(() -> new SettingsException("The target's type is "
                        + String.join(", ", known.subList(0, known.size() - 1)) + " or " + Iterables.getLast(known)
                        + ". Its address is a file, or begins with postgresql://, mysql://, http:// or https://."));
    }
}
