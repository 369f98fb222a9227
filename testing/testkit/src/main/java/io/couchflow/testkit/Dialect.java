// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

/** The SQL databases that a test can run against. */
public enum Dialect {
    SQLITE,
    POSTGRESQL,
    MYSQL
}
