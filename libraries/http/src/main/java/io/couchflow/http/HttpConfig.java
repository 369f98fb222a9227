// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import com.google.common.base.Strings;
import io.couchflow.settings.Durations;
import io.couchflow.settings.Validators;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.types.Password;

/**
 * Defines and reads the {@link HttpSettings} of a connector, which has them behind its own prefix.
 *
 * @param prefix such as {@code couchdb}
 */
public record HttpConfig(AbstractConfig config, String prefix) {
    public static final String URL = ".url";
    public static final String USERNAME = ".username";
    public static final String PASSWORD = ".password";
    private static final String TLS_CA = ".tls.ca.file";
    private static final String TLS_KEYSTORE = ".tls.keystore.file";
    private static final String TLS_KEYSTORE_PASSWORD = ".tls.keystore.password";
    private static final String PROXY_URL = ".proxy.url";
    private static final String PROXY_BYPASS = ".proxy.bypass";
    private static final String TIMEOUT = ".timeout";

    private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(10);

    /** The URL's default is {@link ConfigDef#NO_DEFAULT_VALUE}, or empty for a connector that can do without one. */
    public static ConfigDef define(ConfigDef def, String prefix, Object defaultUrl) {
        return define(def, prefix, defaultUrl, "The server", "The user");
    }

    /** For a connector that has more to say of its server and its user. */
    public static ConfigDef define(ConfigDef def, String prefix, Object defaultUrl, String server, String user) {
        // The URL is a password, because it may hold one.
        return def.define(
                        prefix + URL,
                        ConfigDef.Type.PASSWORD,
                        defaultUrl,
                        Validators.parsedBy(ServerUrl::parse),
                        Importance.HIGH,
                        server + ", with any path prefix but without a database. It may hold `name:password@`.")
                .define(
                        prefix + USERNAME,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.HIGH,
                        user + ". It wins over one in the URL.")
                .define(prefix + PASSWORD, ConfigDef.Type.PASSWORD, "", Importance.HIGH, "The user's password.")
                .define(
                        prefix + TLS_CA,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.LOW,
                        "A PEM file of the certificates to trust, in place of Java's.")
                .define(
                        prefix + TLS_KEYSTORE,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.LOW,
                        "A PKCS12 or JKS file with the client's key and certificate.")
                .define(
                        prefix + TLS_KEYSTORE_PASSWORD,
                        ConfigDef.Type.PASSWORD,
                        "",
                        Importance.LOW,
                        "That file's password.")
                .define(
                        prefix + PROXY_URL,
                        ConfigDef.Type.PASSWORD,
                        "",
                        Validators.parsedBy(ProxyUrl::parse),
                        Importance.LOW,
                        "An outbound proxy: `http://host:port`, with any `name:password@`, or `socks5://host:port`.")
                .define(
                        prefix + PROXY_BYPASS,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.LOW,
                        "The hosts, domains and address ranges that are reached without it, as in `no_proxy`.")
                .define(
                        prefix + TIMEOUT,
                        ConfigDef.Type.STRING,
                        "30s",
                        Durations.validator(),
                        Importance.LOW,
                        "How long the server may be silent before a request is made again.");
    }

    public HttpSettings settings() {
        ServerUrl given = ServerUrl.parse(text(URL));
        ServerUrl url = new ServerUrl(
                given.base(),
                text(USERNAME).isEmpty() ? given.username() : text(USERNAME),
                text(PASSWORD).isEmpty() ? given.password() : text(PASSWORD));
        return new HttpSettings(url, tls(), new Proxies(text(PROXY_URL), text(PROXY_BYPASS)), timeout(), "");
    }

    public Tls tls() {
        return new Tls(
                text(TLS_CA),
                name(TLS_CA),
                text(TLS_KEYSTORE),
                name(TLS_KEYSTORE),
                new Password(text(TLS_KEYSTORE_PASSWORD)));
    }

    /** The settings that stand for the proxy that the environment names, unless the config has its own. */
    public Map<String, String> proxySettingsFrom(Map<String, String> environment) {
        if (!hasUrl() || config.originals().containsKey(name(PROXY_URL))) {
            return Map.of();
        }
        Proxies proxies = Proxies.from(environment, settings().url());
        return proxies.url.isEmpty()
                ? Map.of()
                : Map.of(name(PROXY_URL), proxies.url, name(PROXY_BYPASS), proxies.bypass.text());
    }

    public boolean hasUrl() {
        return !text(URL).isEmpty();
    }

    /** Reports a missing URL, with the server's usual port, and settings that are wrong together. */
    public void check(int usualPort, BiConsumer<String, String> problems) {
        if (!hasUrl()) {
            problems.accept(
                    name(URL),
                    "Set " + name(URL) + " to the server's address, such as http://localhost:" + usualPort + ".");
            return;
        }
        ServerUrl url = settings().url();
        if (url.username().isEmpty() && !url.password().isEmpty()) {
            problems.accept(name(USERNAME), "A password needs " + name(USERNAME) + ".");
        }
        if (timeout().toMillis() < 100 || timeout().toDays() > 0) {
            problems.accept(name(TIMEOUT), name(TIMEOUT) + " must be at least 100ms, and less than a day.");
        }
    }

    /** The config with a short timeout, for when someone is waiting for the answer. */
    public AbstractConfig withShortTimeout(ConfigDef definition) {
        Map<String, Object> values = new HashMap<>(config.originals());
        if (timeout().compareTo(CHECK_TIMEOUT) > 0) {
            values.put(name(TIMEOUT), CHECK_TIMEOUT.toSeconds() + "s");
        }
        return new AbstractConfig(definition, values, false);
    }

    private Duration timeout() {
        return Durations.parse(text(TIMEOUT));
    }

    private String name(String suffix) {
        return prefix + suffix;
    }

    private String text(String suffix) {
        Object value = config.values().get(name(suffix));
        return value instanceof Password secret ? secret.value() : Strings.nullToEmpty((String) value);
    }
}
