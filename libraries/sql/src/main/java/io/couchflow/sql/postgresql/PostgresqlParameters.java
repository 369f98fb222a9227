// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.postgresql;

import com.google.common.collect.ImmutableMap;
import io.couchflow.sql.UrlParameters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.postgresql.PGProperty;

/** Turns the parameters of libpq, Prisma and Node's driver into the JDBC driver's. That ignores what it does not know. */
final class PostgresqlParameters {
    static final List<String> DRIVER_NAMES = Stream.of(PGProperty.values())
            .map(PGProperty::getName)
            .filter(name -> !name.startsWith("PG"))
            .toList();

    /** libpq's variables, with its names for them. The driver reads PGPASSFILE itself. */
    private static final ImmutableMap<String, String> VARIABLES = ImmutableMap.<String, String>builder()
            .put("PGSSLMODE", "sslmode")
            .put("PGSSLROOTCERT", "sslrootcert")
            .put("PGSSLCERT", "sslcert")
            .put("PGSSLKEY", "sslkey")
            .put("PGSSLNEGOTIATION", "sslnegotiation")
            .put("PGCHANNELBINDING", "channel_binding")
            .put("PGGSSENCMODE", "gssencmode")
            .put("PGREQUIREAUTH", "require_auth")
            .put("PGTARGETSESSIONATTRS", "target_session_attrs")
            .put("PGOPTIONS", "options")
            .put("PGAPPNAME", "application_name")
            .put("PGCONNECT_TIMEOUT", "connect_timeout")
            .buildOrThrow();

    private static final ImmutableMap<String, String> MODES = ImmutableMap.of(
            "disable|false|0", "disable",
            "allow", "allow",
            "prefer", "prefer",
            "require|noverify", "require",
            "verifyca", "verify-ca",
            "verifyfull|true|1|", "verify-full");

    private static final String MODE = "sslmode";
    private static final String ROOT = "sslrootcert";

    private PostgresqlParameters() {}

    /** The address wins over the variables. */
    static Map<String, String> of(Map<String, String> address, Map<String, String> environment) {
        Map<String, String> variables = new HashMap<>();
        VARIABLES.forEach((variable, name) ->
                variables.put(name, environment.getOrDefault(variable, "").strip()));
        variables.values().removeIf(String::isEmpty);
        Map<String, String> own = translate(new UrlParameters(address));
        Map<String, String> all = new HashMap<>(translate(new UrlParameters(variables)));
        all.putAll(own);
        if (all.containsKey(ROOT)) {
            useRootCertificate(all, own.containsKey(ROOT));
        }
        return all;
    }

    private static Map<String, String> translate(UrlParameters given) {
        Map<String, String> driver = new HashMap<>();
        mode(given).ifPresent(mode -> driver.put(MODE, mode));
        given.take("currentSchema", "search_path", "schema").ifPresent(path -> driver.put("currentSchema", path));
        given.take("fallback_application_name").ifPresent(name -> driver.put("ApplicationName", name));
        given.choose("keepalives", Map.of("1", "true", "0", "false")).ifPresent(on -> driver.put("tcpKeepAlive", on));
        given.choose(
                        "target_session_attrs",
                        Map.of(
                                "any", "any",
                                "readwrite|primary", "primary",
                                "readonly|standby", "secondary",
                                "preferstandby", "preferSecondary"))
                .ifPresent(type -> driver.put("targetServerType", type));
        given.choose("pgbouncer", Map.of("true|1", "0", "false|0", "0"))
                .ifPresent(never -> driver.put("prepareThreshold", never));
        given.accept("statement_cache_size", "0");
        given.accept("client_encoding", "utf8");
        given.accept("sslsni", "1");
        given.accept("uselibpqcompat", "true");
        given.acceptPoolSettings();
        driver.putAll(given.rest(DRIVER_NAMES));
        return driver;
    }

    /** {@code ssl=true} and {@code sslaccept} ask for TLS, and {@code sslmode} may say how strictly. */
    private static Optional<String> mode(UrlParameters given) {
        Optional<String> mode = given.choose(MODE, MODES);
        Optional<String> ssl = given.choose("ssl", MODES);
        Optional<String> accept =
                given.choose("sslaccept", Map.of("strict", "verify-full", "acceptinvalidcerts", "require"));
        if (Stream.of(mode, ssl, accept)
                        .flatMap(Optional::stream)
                        .map(each -> each.equals("disable"))
                        .distinct()
                        .count()
                > 1) {
            throw UrlParameters.refusal("asks both for TLS and for none");
        }
        return accept.filter("verify-full"::equals)
                .or(() -> mode.filter(each -> ssl.isEmpty() || !each.matches("allow|prefer")))
                .or(() -> accept)
                .or(() -> ssl);
    }

    /** As in libpq, a root certificate is checked under {@code require} too, and {@code system} is the machine's. */
    private static void useRootCertificate(Map<String, String> options, boolean inAddress) {
        String mode = options.getOrDefault(MODE, "verify-full");
        if (inAddress && mode.matches("disable|allow|prefer")) {
            throw UrlParameters.refusal("has an sslrootcert that its sslmode would not check. Use sslmode=verify-full");
        }
        boolean system = options.remove(ROOT, "system");
        options.put(MODE, !mode.equals("require") ? mode : system ? "verify-full" : "verify-ca");
        if (system) {
            if (options.containsKey("sslcert") || options.containsKey("sslkey")) {
                throw UrlParameters.refusal("has a client certificate, so sslrootcert must name a file");
            }
            trustTheSystem(options);
        }
    }

    static void trustTheSystem(Map<String, String> options) {
        options.putIfAbsent("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
    }
}
