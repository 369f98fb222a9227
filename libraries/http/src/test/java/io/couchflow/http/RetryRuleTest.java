// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryRuleTest {
    /** Each status and name that error_info gives, in chttpd and couch_httpd, in 3.3.1 and 3.5.1. */
    @ParameterizedTest
    @CsvSource(textBlock = """
            FINAL, 400, bad_request, ''
            FINAL, 400, query_parse_error, ''
            FINAL, 400, content_md5_mismatch, ''
            FINAL, 400, illegal_database_name, ''
            FINAL, 400, illegal_docid, ''
            FINAL, 400, illegal_partition, ''
            FINAL, 400, database_name_too_long, ''
            FINAL, 400, doc_validation, ''
            FINAL, 400, invalid_replication, ''
            ASK_ANOTHER_NODE, 401, unauthorized, You are not authorized to access this db.
            ASK_ANOTHER_NODE, 401, unauthorized, You are not a server admin.
            ASK_ANOTHER_NODE, 401, unauthorized, Authentication required.
            WRONG_PASSWORD, 401, unauthorized, Name or password is incorrect.
            ASK_ANOTHER_NODE, 403, forbidden, You are not allowed to access this db.
            RETRY, 403, forbidden, Account is temporarily locked due to multiple authentication failures
            FINAL, 403, partition_overflow, ''
            ASK_ANOTHER_NODE, 404, not_found, Database does not exist.
            ASK_ANOTHER_NODE, 404, not_found, no_db_file
            RETRY, 404, not_found, Design document was updated or deleted.
            FINAL, 404, not_found, missing
            FINAL, 404, not_found, deleted
            FINAL, 404, not_found, missing_named_view
            FINAL, 405, method_not_allowed, ''
            FINAL, 406, not_acceptable, ''
            FINAL, 409, conflict, ''
            FINAL, 409, not_found, missing_rev
            FINAL, 410, gone, ''
            RETRY, 412, nodedown, progress not possible
            RETRY, 412, nodedown, couchdb@node1
            FINAL, 412, file_exists, ''
            FINAL, 412, missing_stub, ''
            FINAL, 413, too_large, ''
            FINAL, 413, attachment_too_large, ''
            FINAL, 413, document_too_large, ''
            FINAL, 414, too_long, ''
            FINAL, 415, bad_content_type, ''
            FINAL, 416, requested_range_not_satisfiable, ''
            FINAL, 417, expectation_failed, ''
            RETRY, 500, write_quorum_not_met, ''
            RETRY, 500, internal_server_error, No DB shards could be opened.
            RETRY, 500, timeout, ''
            RETRY, 500, misconfigured_server, ''
            RETRY, 500, unknown_error, ''
            FINAL, 501, not_implemented, ''
            RETRY, 503, security_migration, ''
            RETRY, 503, service unavailable, ''
            RETRY, 507, insufficent_storage, ''
            """)
    void knowsCouchDbsErrors(RetryRule rule, int status, String error, String reason) {
        assertThat(RetryRule.of(status, error, reason)).isEqualTo(rule);
    }

    /** Fabric's errors that error_info does not name become a 500. */
    @ParameterizedTest
    @CsvSource({"nodedown", "rexi_DOWN", "rexi_EXIT", "maintenance_mode", "all_dbs_active", "badmatch"})
    void retriesTheRestOfAClustersErrors(String error) {
        assertThat(RetryRule.of(500, error, "")).isEqualTo(RetryRule.RETRY);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            FINAL, 301
            FINAL, 401
            FINAL, 403
            UNROUTED, 404
            FINAL, 407
            RETRY, 408
            RETRY, 421
            RETRY, 429
            RETRY, 502
            RETRY, 503
            RETRY, 504
            RETRY, 524
            """)
    void knowsAProxysOwnAnswers(RetryRule rule, int status) {
        assertThat(RetryRule.of(status, "", "")).isEqualTo(rule);
    }
}
