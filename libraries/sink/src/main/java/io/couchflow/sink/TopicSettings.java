// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

/**
 * The settings that can be given for a single topic, as in {@code document.id[orders]}.
 *
 * @param <D> where documents go: a collection or a database
 */
public interface TopicSettings<D> {
    RecordTemplate id();

    /** Two topics can write to the same document only if these are equal. */
    D destination(String topic);

    /** Whether each topic has its own destination. */
    boolean destinationNamesTopic();
}
