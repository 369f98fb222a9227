// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.testkit.SinkTaskDriver;
import java.util.Map;

final class Sink extends SinkTaskDriver {
    Sink(Map<String, String> cluster, String... settings) {
        super(new CouchbaseSinkTask(), cluster, settings);
    }
}
