// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.mysql;

import com.google.common.collect.ImmutableMap;
import io.couchflow.sql.UrlParameters;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.mariadb.jdbc.util.options.OptionAliases;

/**
 * Turns the parameters of MySQL's client, Connector/J, Prisma and the drivers of Node, Go and Python into those of
 * MariaDB's driver. That ignores what it does not know.
 */
final class MysqlParameters {
    /** It is absent for TLS where the server offers it, which the driver has no word for. */
    static final String MODE = "sslMode";

    static final String AUTHORITY = "serverSslCert";

    private static final String PREFER = "prefer";
    private static final List<String> BY_STRICTNESS = List.of("disable", PREFER, "trust", "verify-ca", "verify-full");
    private static final ImmutableMap<String, String> MODES = ImmutableMap.of(
            "disabled?|false|0", "disable",
            "prefer(red)?", PREFER,
            "required?|trust|skipverify|noverify|\\{\"?rejectunauthorized\"?:false}", "trust",
            "verifyca", "verify-ca",
            "verify(full|identity)|true|1||amazonrds|\\{\"?rejectunauthorized\"?:true}", "verify-full");

    private MysqlParameters() {}

    static Map<String, String> of(Map<String, String> address) {
        UrlParameters given = new UrlParameters(address);
        if (given.take("ssl-key", "sslidentity").isPresent()) {
            throw UrlParameters.refusal("has a client's key. Put it in a PKCS #12 file, and give that as keyStore");
        }
        Map<String, String> driver = new HashMap<>();
        // Prisma's sslcert is the authority's.
        given.take(AUTHORITY, "ssl-ca", "sslrootcert", "sslcert").ifPresent(file -> driver.put(AUTHORITY, file));
        given.take("connectionTimeZone", "serverTimezone").ifPresent(zone -> driver.put("connectionTimeZone", zone));
        for (String timeout : List.of("connect", "socket")) {
            // With an underscore it is in seconds, and the driver's is in milliseconds.
            if (address.containsKey(timeout + "_timeout") || address.containsKey(timeout + "-timeout")) {
                given.take(timeout + "Timeout").ifPresent(seconds -> driver.put(timeout + "Timeout", seconds + "000"));
            }
        }
        Optional<String> mode = mode(given);
        given.accept("charset", "utf8(mb4)?");
        given.accept("characterEncoding", "utf8(mb4)?");
        given.accept("useUnicode", "true|yes");
        given.accept("autoReconnect", "true");
        given.accept("autocommit", "true|1");
        given.accept("useAffectedRows", "false|0");
        given.acceptPoolSettings();
        driver.putAll(given.rest(driverNames()));
        boolean hasAuthority = Stream.of(AUTHORITY, "trustStore", "trustCertificateKeyStoreUrl")
                .anyMatch(driver::containsKey);
        if (hasAuthority && mode.filter(each -> each.matches("disable|prefer")).isPresent()) {
            throw UrlParameters.refusal("has a certificate that its TLS mode would not check. Use ssl-mode=VERIFY_CA");
        }
        mode.filter(each -> !each.equals(PREFER)).ifPresent(each -> driver.put(MODE, each));
        if (hasAuthority && !"verify-full".equals(driver.get(MODE))) {
            driver.put(MODE, "verify-ca");
        }
        return driver;
    }

    /** The strictest that is asked for. A plain {@code ssl=true} is strict only where nothing says more. */
    private static Optional<String> mode(UrlParameters given) {
        List<String> exact = Stream.of(
                        given.choose("ssl-mode", MODES),
                        given.choose("sslaccept", Map.of("strict", "verify-full", "acceptinvalidcerts", "trust")),
                        flag(given, "verifyServerCertificate", "verify-ca", "trust"),
                        flag(given, "trustServerCertificate", "trust", "verify-full"),
                        flag(given, "disableSslHostnameVerification", "verify-ca", "verify-full"),
                        flag(given, "ssl_verify_cert", "verify-ca", "trust"),
                        flag(given, "ssl_verify_identity", "verify-full", "trust"))
                .flatMap(Optional::stream)
                .toList();
        List<String> plain = Stream.of(
                        given.choose("ssl", MODES),
                        given.choose("tls", MODES),
                        given.choose("useSSL", MODES),
                        flag(given, "requireSSL", "trust", PREFER))
                .flatMap(Optional::stream)
                .toList();
        List<String> all = Stream.concat(exact.stream(), plain.stream()).toList();
        if (all.contains("disable") && !List.of("disable", PREFER).containsAll(all)) {
            throw UrlParameters.refusal("asks both for TLS and for none");
        }
        return all.contains("disable")
                ? Optional.of("disable")
                : (List.of(PREFER).containsAll(exact) ? all : exact)
                        .stream().max(Comparator.comparingInt(BY_STRICTNESS::indexOf));
    }

    private static Optional<String> flag(UrlParameters given, String name, String ifTrue, String ifFalse) {
        return given.choose(name, Map.of("true|1", ifTrue, "false|0", ifFalse));
    }

    /** Which names the driver acts on. It takes some of Oracle's for its own, and a second password. */
    static Predicate<String> known() {
        List<String> names = driverNames();
        return name -> names.contains(name)
                || OptionAliases.OPTIONS_ALIASES.containsKey(name.toLowerCase(Locale.ROOT))
                || name.matches("password\\d");
    }

    private static List<String> driverNames() {
        try {
            return Stream.of(new org.mariadb.jdbc.Driver().getPropertyInfo("jdbc:mariadb://", new Properties()))
                    .map(property -> property.name)
                    .toList();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
