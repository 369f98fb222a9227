// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static io.couchflow.couchbase.sink.Records.assertBad;
import static io.couchflow.couchbase.sink.Records.bytes;
import static io.couchflow.couchbase.sink.Records.read;
import static io.couchflow.couchbase.sink.Records.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.sink.BadRecordException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpiryTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    @ParameterizedTest
    @CsvSource(quoteCharacter = '`', textBlock = """
            1568240399000,                       MILLISECONDS
            1568240399999999999,                 NanoSeconds
            1568240399.5,                        seconds
            1.568240399e15,                      microseconds
            '1568240399',                        seconds
            '2019-09-11T22:19:59Z',              days
            '2019-09-11T15:19:59.250-07:00',     ISO-8601
            '2019-09-11 15:19:59-0700',          seconds
            '2019-09-11T22:19:59',               seconds
            """)
    void lifeCountsFromANestedOrigin(String origin, String unit) {
        String body = "{'header':{'time':" + origin + "}}";
        String[] settings = {
            "ttl=2d", "ttl.origin.field=header.time", "ttl.origin.unit=" + unit, "record.format=document"
        };
        Expiry expected = new Expiry.At(Instant.ofEpochSecond(1_568_413_199));

        assertThat(read(record("k", bytes(body)), settings).expiry).isEqualTo(expected);
        settings[3] = "record.format=envelope";
        assertThat(read(record(null, bytes("{'key':'k','data':{'data':" + body + "}}")), settings).expiry)
                .isEqualTo(expected);
    }

    @Test
    void lifeCountsFromTheTimestampPast2038() {
        assertThat(read(record("k", "{}"), "ttl=1h", "ttl.origin.timestamp=true").expiry)
                .isEqualTo(new Expiry.At(Instant.ofEpochSecond(4_000_003_600L)));
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '`',
            value = {
                "-1000",
                "-999",
                "0",
                "2591000000",
                "-9223372036854775808",
                "-1e999",
                "'1969-12-31'",
                "'-999999999-01-01'"
            })
    void anOriginLongAgoHasExpired(String origin) {
        CouchbaseWrite write = read(record("k", bytes("{'t':" + origin + "}")), "ttl=1s", "ttl.origin.field=t");
        assertThat(write.expiry.isOver(NOW)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {}                            | is missing
            not json                      | is missing
            {'t':'soon'}                  | neither a number
            {'t':'2030-02-30'}            | neither a number
            {'t':{}}                      | is not text
            {'t':4294967295000}           | after 2106
            {'t':9223372036854775807}     | after 2106
            {'t':1e999}                   | after 2106
            {'t':'+999999999-12-31'}      | after 2106
            """)
    void aBadOriginIsABadRecord(String body, String cause) {
        assertBad(record("k", bytes(body)), cause, "ttl=1000d", "ttl.origin.field=t");
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '`',
            value = {"'20300101'", "1893456000"})
    void aNumberWhereIsoIsExpectedDeletesNothing(String origin) {
        assertBad(
                record("k", bytes("{'t':" + origin + "}")),
                "ttl.origin.unit",
                "ttl=1d",
                "ttl.origin.field=t",
                "ttl.origin.unit=ISO-8601");
    }

    @Test
    void aHeaderComesBeforeAFieldAndThatBeforeTheSetting() {
        assertThat(own("{'life':60}", "life", "2H")).isEqualTo(new Expiry.After(Duration.ofHours(2)));
        assertThat(own("{'life':60}")).isEqualTo(new Expiry.After(Duration.ofSeconds(60)));
        assertThat(own("{'life':null}")).isEqualTo(new Expiry.After(Duration.ofDays(1)));
        assertThat(own("{'life':'None'}")).isEqualTo(new Expiry.Never());
        assertThat(own("{'life':'keep'}")).isEqualTo(new Expiry.Keep());
        assertThat(own("{'life':'2030-01-01T00:00:00Z'}")).isEqualTo(new Expiry.At(NOW));
        assertThat(own("{'life':-5}").asOf(NOW).isOver(NOW)).isTrue();
        assertThat(own("{'life':'0s'}").asOf(NOW).isOver(NOW)).isTrue();
        assertThatThrownBy(() -> own("{'life':0}")).hasMessageContaining("never or at once");
    }

    @Test
    void aNumberThatCouldBeATimeSince1970IsABadRecord() {
        assertThat(own("{'life':999999999}")).isEqualTo(new Expiry.After(Duration.ofSeconds(999_999_999)));
        assertBad(record("k", "{}", "life", "1893456000"), "a time since 1970", "ttl.header=life");
    }

    @ParameterizedTest
    @CsvSource({"PT0.001S, PT1S", "PT1S, PT1S", "PT1.5S, PT2S"})
    void aFractionOfASecondIsRoundedUp(Duration ttl, Duration sent) {
        assertThat(new Expiry.After(ttl).asOf(NOW)).isEqualTo(new Expiry.After(sent));
    }

    /** On the wire, 0 is never, up to 30 days is relative, and the rest is a date of 32 bits. */
    @Property(seed = "5")
    void whatIsSentMeansWhatWasAsked(@ForAll long number, @ForAll TimeUnit unit) {
        Duration ttl = RecordTimes.amount(Long.toString(number), unit);
        Expiry asked = new Expiry.After(ttl);
        if (ttl.toSeconds() > 0xFFFFFFFFL - NOW.getEpochSecond()) {
            assertThatThrownBy(() -> asked.asOf(NOW)).isInstanceOf(BadRecordException.class);
        } else if (asked.asOf(NOW) instanceof Expiry.After sent) {
            assertThat(sent.ttl().toSeconds()).isBetween(1L, 2_591_999L);
            assertThat(sent.ttl()).isBetween(ttl, ttl.plusSeconds(1));
        } else if (number <= 0) {
            assertThat(asked.asOf(NOW).isOver(NOW)).isTrue();
        } else {
            assertThat(asked.asOf(NOW)).isEqualTo(new Expiry.At(NOW.plusSeconds(unit.toSeconds(number))));
        }
    }

    private static Expiry own(String body, Object... headers) {
        return read(record("k", bytes(body), headers), "ttl=1d", "ttl.header=life", "ttl.field=life").expiry;
    }
}
