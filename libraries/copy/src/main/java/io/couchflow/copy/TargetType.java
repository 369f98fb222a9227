// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import java.util.List;
import java.util.Map;

/** A kind of database that can be copied into. An implementation is listed for {@link java.util.ServiceLoader}. */
public interface TargetType {
    /** Its name, and then the other names and URL schemes that stand for it, in lower case. */
    List<String> names();

    /** Makes no connection yet. An empty address stands for the one in the environment, or for the usual one. */
    Destination destination(String address, Map<String, String> environment);
}
