// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigException;

/**
 * The parameters of a target's address, which are taken one by one until only the driver's own are left. Each client
 * spells them its own way, so {@code ssl-mode}, {@code ssl_mode} and {@code sslMode} are one name.
 */
public final class UrlParameters {
    private record Given(String name, String value) {}

    private final Map<String, Given> left = new TreeMap<>();

    public UrlParameters(Map<String, String> parameters) {
        parameters.forEach((name, value) -> {
            Given other = left.put(fold(name), new Given(name, value));
            if (other != null && !other.value().equals(value)) {
                throw SqlUrl.repeated();
            }
        });
    }

    static String fold(String word) {
        return word.toLowerCase(Locale.ROOT).replaceAll("[-_\\s]", "");
    }

    /** The value under any of these names, which mean the same. */
    public Optional<String> take(String... names) {
        String found = null;
        for (String name : names) {
            Given given = left.remove(fold(name));
            if (given != null) {
                if (found != null && !found.equals(given.value())) {
                    throw SqlUrl.repeated();
                }
                found = given.value();
            }
        }
        return Optional.ofNullable(found);
    }

    /**
     * Translates a value that is one of some words.
     *
     * @param meanings by a regular expression for the folded words
     */
    public Optional<String> choose(String name, Map<String, String> meanings) {
        return take(name)
                .map(value -> meanings.entrySet().stream()
                        .filter(meaning -> fold(value).matches(meaning.getKey()))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElseThrow(() -> refusal("has a value for " + name + " that Couchflow cannot honour")));
    }

    /** Takes a parameter that asks for what Couchflow does anyway, if its value matches. */
    public void accept(String name, String values) {
        Optional<String> unused = choose(name, Map.of(values, ""));
    }

    /** Those of other clients' pools. A run has one connection, which it opens again when it must. */
    public void acceptPoolSettings() {
        accept("connection_limit", "\\d+");
        accept("pool_timeout", "\\d+");
        accept("reconnect", "true");
    }

    /** What is left, spelt as the driver does if it knows the name. */
    public Map<String, String> rest(Collection<String> driverNames) {
        Map<String, String> rest = new TreeMap<>();
        driverNames.forEach(name -> take(name).ifPresent(value -> rest.put(name, value)));
        left.values().forEach(given -> rest.put(given.name(), given.value()));
        return rest;
    }

    public static ConfigException refusal(String problem) {
        return new ConfigException("The target's address " + problem + ".");
    }
}
