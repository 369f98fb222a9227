// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicOverlapsTest {
    private final Payload shop = source("shop", "couchdb.databases=shop");
    private final Payload blog = source("blog", "couchdb.databases=blog");
    private final Payload all = sink("all", "couch_.*", "one");

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            couchdb.databases=shop                                     ; topics.regex=couch_.*               ; true
            couchdb.databases=a,shop                                   ; topics=b,couch_shop                 ; true
            couchdb.databases=shop                                     ; topics=couch_shop_user              ; false
            couchdb.databases=shop split.field=type                    ; topics=couch_shop_user              ; true
            couchdb.databases=shop split.id.pattern=(.)                ; topics.regex=.*_user                ; true
            couchdb.databases=shop split.field=type                    ; topics.regex=couch_shops(_.*)?      ; false
            couchdb.databases=shop_archive                             ; topics.regex=couch_shop(_.*)?       ; true
            couchdb.databases=shop topic.shared=all                    ; topics.regex=couch_shop.*           ; false
            couchdb.databases.regex=user-.*                            ; topics.regex=couch_shop(_.*)?       ; false
            couchdb.databases.regex=user-.*|shop                       ; topics.regex=couch_shop(_.*)?       ; true
            couchdb.databases.regex=shops?                             ; topics=couch_shop                   ; true
            couchdb.databases=my-shop transforms.f.type=FlattenDocument ; topics=couch_myshop                ; true
            syncgateway.keyspaces=db.s.c                               ; topics=couch_db.s.c                 ; true
            couchbase.bucket=shop                                      ; topics.regex=couch_shop.*           ; true
            couchbase.bucket=shop                                      ; topics.regex=couch_blog.*           ; false
            """)
    void aSinkReadsASourceIfAnyTopicCouldMatch(String source, String sink, boolean reads) {
        assertThat(SourceTopics.of(source("s", source).config()).areReadBy(settings(sink)))
                .isEqualTo(reads);
    }

    @Test
    void anExistingSinkMayNotTakeANewPipelineToAnotherTarget() {
        assertThat(find(List.of(blog, sink("own", "couch_blog", "two")), shop, all))
                .singleElement()
                .asString()
                .startsWith("The existing sink \"all\" would also take the topics of \"blog\"");
        assertThat(find(List.of(blog, sink("own", "couch_blog", "one")), shop, all))
                .isEmpty();
    }

    @Test
    void aNewSinkMayNotTakeAnExistingPipelineToAnotherTarget() {
        assertThat(find(List.of(blog, all), shop, sink("own", "couch_shop", "two")))
                .singleElement()
                .asString()
                .startsWith("The sink \"all\" would also take the topics of \"shop\"");
    }

    @Test
    void aPipelineMayBeRedeployedOrGetAnotherSinkAndAConnectorAloneJoinsWhatIsThere() {
        Payload search = sink("search", "couch_shop", "two");

        assertThat(find(List.of(shop, all), shop, all, blog, search)).isEmpty();
        assertThat(find(List.of(shop, search), shop, all)).isEmpty();
        assertThat(find(List.of(blog), shop, all)).isEmpty();
        assertThat(find(List.of(search), shop, all)).isEmpty();
    }

    private static List<String> find(List<Payload> payloads, Payload... existing) {
        Connector.Part running = new Connector.Part("RUNNING", "", "");
        return TopicOverlaps.find(
                payloads,
                Arrays.stream(existing)
                        .map(payload -> new Connector(payload.name(), "", payload.config(), running, List.of()))
                        .toList());
    }

    private static Payload source(String name, String settings) {
        return new Payload(name, settings("connector.class=CouchDbSource topic.prefix=couch_ " + settings));
    }

    private static Payload sink(String name, String regex, String url) {
        return new Payload(name, Map.of("topics.regex", regex, "connection.url", url));
    }

    private static Map<String, String> settings(String text) {
        return Splitter.on(' ').withKeyValueSeparator('=').split(text);
    }
}
