// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import io.couchflow.testkit.Dialect;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A test that expects the same of SQLite, PostgreSQL and MySQL. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(Dialect.class)
@interface InEveryDialect {}
