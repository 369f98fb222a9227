// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxiesTest {
    private static Proxies settings(String scheme, String variables) {
        Map<String, String> environment =
                Splitter.on(' ').withKeyValueSeparator('=').split(variables);
        return Proxies.from(environment, ServerUrl.parse(scheme + "://localhost"));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            http, http_proxy=a https_proxy=b all_proxy=c, a
            http, HTTP_PROXY=a https_proxy=b,
            http, http_proxy= ALL_PROXY=c, c
            https, http_proxy=a,
            https, https_proxy=a HTTPS_PROXY=b, a
            https, HTTPS_PROXY=b all_proxy=c, b
            http, http_proxy=ftp://a NO_PROXY=localhost,
            """)
    void picksTheVariableThatCurlDoes(String scheme, String variables, String proxy) {
        assertThat(settings(scheme, variables).url).isEqualTo(Strings.nullToEmpty(proxy));
    }

    @ParameterizedTest
    @CsvSource({
        "gate, HTTP, gate, 1080",
        "gate:80, HTTP, gate, 80",
        "HTTP://ana:1234@gate/, HTTP, gate, 1080",
        "' http://[::1]:3128/ ', HTTP, ::1, 3128",
        "socks5h://gate:9050, SOCKS, gate, 9050"
    })
    void readsAnAddressAsCurlDoes(String text, String type, String host, int port) {
        assertThat(ProxyUrl.parse(text))
                .extracting(url -> url.type().name(), ProxyUrl::host, ProxyUrl::port)
                .containsExactly(type, host, port);
    }

    @ParameterizedTest
    @ValueSource(strings = {"https://ana:hunter2@gate", "socks5://ana:hunter2@gate", "ana:hunter2/x@gate", "http://"})
    void namesTheVariableThatItCannotUse(String value) {
        assertThatThrownBy(() -> settings("http", "http_proxy=" + value))
                .hasMessageStartingWith("http_proxy: ")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *                      | couch.example  | true
            ''                     | localhost      | false
            other, .Example.       | couch.example  | true
            .couch.example         | couch.example. | true
            example                | counterexample | false
            other localhost        | localhost      | true
            localhost              | 127.0.0.1      | false
            0.0.1                  | 127.0.0.1      | false
            127.0.0.1              | 127.0.0.1      | true
            127.0.0.0/25           | 127.0.0.127    | true
            127.0.0.0/25           | 127.0.0.128    | false
            127.0.0.1/x,::/0       | 127.0.0.1      | false
            [::1]                  | ::1            | true
            fd00::/8               | fd12::1        | true
            """)
    void bypassesWhatCurlDoes(String list, String host, boolean direct) {
        assertThat(new ProxyBypass(list).covers(host)).isEqualTo(direct);
    }
}
