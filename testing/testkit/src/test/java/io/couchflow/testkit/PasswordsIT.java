// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class PasswordsIT {
    @Test
    void aServersPasswordIsFoundInAUrlAndInAHeader() {
        CouchDb couch = CouchDb.shared();
        for (String leak :
                List.of(couch.urlWithCredentials(), couch.admin.headers().toString(), GatewayDatabase.PASSWORD)) {
            assertThatThrownBy(() -> Passwords.checkAbsent("The log", "Sent " + leak))
                    .hasMessageStartingWith("The log has a secret, after: Sent ");
        }
        Passwords.checkAbsent("The log", "couchdb.password = [hidden], " + couch.url());
    }
}
