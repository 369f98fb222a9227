// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

/** One measurement, which prints its own lines. */
interface Benchmark {
    void run(Bench bench) throws Exception;
}
