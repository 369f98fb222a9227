// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.connection;

import static java.util.Objects.requireNonNullElse;

import com.couchbase.client.core.util.ConnectionString;
import io.couchflow.settings.Durations;
import io.couchflow.settings.Validators;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.types.Password;

/** How to reach a Couchbase cluster. The definition requires nothing, because a source may not need a cluster. */
public record ConnectionSettings(AbstractConfig config) {
    public static final String CONNECTION_STRING = "couchbase.connection.string";
    static final String USERNAME = "couchbase.username";
    static final String PASSWORD = "couchbase.password";
    public static final String BUCKET = "couchbase.bucket";
    static final String TIMEOUT = "couchbase.timeout";
    static final String DNS_SRV = "couchbase.dns.srv";
    static final String TLS_CA = "couchbase.tls.ca.file";
    static final String TLS_TRUSTSTORE = "couchbase.tls.truststore.file";
    static final String TLS_TRUSTSTORE_PASSWORD = "couchbase.tls.truststore.password";
    static final String TLS_KEYSTORE = "couchbase.tls.keystore.file";
    static final String TLS_KEYSTORE_PASSWORD = "couchbase.tls.keystore.password";
    static final String TLS_VERIFY_HOSTNAME = "couchbase.tls.verify.hostname";

    public static ConfigDef define(ConfigDef def) {
        return def.define(
                        CONNECTION_STRING,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(Addresses::parse),
                        Importance.HIGH,
                        "The nodes, as `couchbase://host1,host2`, or `couchbases://` for TLS. The SDK's own settings may follow, as in `?network=external`.")
                .define(USERNAME, ConfigDef.Type.STRING, "", Importance.HIGH, "The user.")
                .define(PASSWORD, ConfigDef.Type.PASSWORD, "", Importance.HIGH, "The user's password.")
                .define(
                        BUCKET,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(Keyspace::checkBucket),
                        Importance.HIGH,
                        "The bucket.")
                .define(
                        TIMEOUT,
                        ConfigDef.Type.STRING,
                        "10s",
                        ConfigDef.CompositeValidator.of(
                                Durations.validator(), Validators.parsedBy(ConnectionSettings::checkTimeout)),
                        Importance.LOW,
                        "How long one attempt to connect, read or write may take.")
                .define(
                        DNS_SRV,
                        ConfigDef.Type.BOOLEAN,
                        true,
                        new ConfigDef.NonNullValidator(),
                        Importance.LOW,
                        "Whether a single host name without a port is first looked up as a DNS SRV record.")
                .define(
                        TLS_CA,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.MEDIUM,
                        "A PEM file of the certificates to trust, in place of Java's and Capella's.")
                .define(TLS_TRUSTSTORE, ConfigDef.Type.STRING, "", Importance.LOW, "The same as a PKCS12 or JKS file.")
                .define(TLS_TRUSTSTORE_PASSWORD, ConfigDef.Type.PASSWORD, "", Importance.LOW, "That file's password.")
                .define(
                        TLS_KEYSTORE,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.LOW,
                        "A PKCS12 or JKS file with the client's key and certificate. The user and password are then not used.")
                .define(TLS_KEYSTORE_PASSWORD, ConfigDef.Type.PASSWORD, "", Importance.LOW, "That file's password.")
                .define(
                        TLS_VERIFY_HOSTNAME,
                        ConfigDef.Type.BOOLEAN,
                        true,
                        new ConfigDef.NonNullValidator(),
                        Importance.LOW,
                        "Whether a node's certificate must name its host.");
    }

    public String bucket() {
        return text(BUCKET);
    }

    Duration timeout() {
        return Durations.parse(text(TIMEOUT));
    }

    /** Reports settings that are missing or contradict each other, by name. */
    public void check(BiConsumer<String, String> problems) {
        List<String> required = text(TLS_KEYSTORE).isEmpty()
                ? List.of(CONNECTION_STRING, BUCKET, USERNAME, PASSWORD)
                : List.of(CONNECTION_STRING, BUCKET);
        for (String name : required) {
            if ((name.equals(PASSWORD) ? secret(name) : text(name)).isEmpty()) {
                problems.accept(name, name + " is required.");
            }
        }
        if (!text(TLS_CA).isEmpty() && !text(TLS_TRUSTSTORE).isEmpty()) {
            problems.accept(TLS_TRUSTSTORE, "Set " + TLS_CA + " or " + TLS_TRUSTSTORE + ", not both.");
        }
        for (String name : List.of(TLS_CA, TLS_TRUSTSTORE, TLS_KEYSTORE)) {
            if (!text(name).isEmpty()
                    && !text(CONNECTION_STRING).isEmpty()
                    && addresses().scheme() != ConnectionString.Scheme.COUCHBASES) {
                problems.accept(name, name + " needs TLS. Begin " + CONNECTION_STRING + " with couchbases://.");
            }
        }
    }

    ConnectionString addresses() {
        return Addresses.parse(text(CONNECTION_STRING));
    }

    String text(String name) {
        return requireNonNullElse(config.getString(name), "");
    }

    String secret(String name) {
        Password secret = config.getPassword(name);
        return secret == null ? "" : secret.value();
    }

    private static void checkTimeout(String text) {
        Duration timeout = Durations.parse(text);
        if (timeout.isZero() || timeout.compareTo(Duration.ofHours(1)) > 0) {
            throw new IllegalArgumentException("Give a duration from 1ms to 1h.");
        }
    }
}
