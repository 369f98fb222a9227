// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.connection;

import com.couchbase.client.core.error.InvalidArgumentException;
import com.couchbase.client.core.util.ConnectionString;
import com.couchbase.client.core.util.ConnectionStringUtil;

/** Reads a connection string. No message repeats it, because people put passwords there. */
final class Addresses {
    private static final String FORM =
            "Give couchbase://host1,host2, or couchbases://host1,host2 for TLS, with no bucket or path.";

    private Addresses() {}

    static ConnectionString parse(String text) {
        if (text.contains("@")) {
            throw new IllegalArgumentException("The user and password belong in " + ConnectionSettings.USERNAME
                    + " and " + ConnectionSettings.PASSWORD + ".");
        }
        ConnectionString addresses;
        try {
            addresses = ConnectionString.create(
                    text.strip().replaceAll("\\s*([,?&=])\\s*", "$1").replaceFirst("/(\\?|$)", "$1"));
        } catch (InvalidArgumentException e) {
            throw new IllegalArgumentException(FORM);
        }
        if (addresses.scheme() == ConnectionString.Scheme.COUCHBASE2
                || addresses.hosts().stream().anyMatch(node -> node.host().matches(".*[/\\s].*"))) {
            throw new IllegalArgumentException(FORM);
        }
        if (ConnectionStringUtil.isCapella(addresses) && addresses.scheme() != ConnectionString.Scheme.COUCHBASES) {
            throw new IllegalArgumentException("Capella needs TLS. Begin with couchbases://.");
        }
        try {
            ConnectionStringUtil.sanityCheckPorts(addresses);
        } catch (InvalidArgumentException e) {
            throw new IllegalArgumentException("8091 and 18091 are the web console's ports. Leave the port out.");
        }
        return addresses;
    }
}
