// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import okhttp3.Credentials;
import okhttp3.HttpUrl;

/** A server's address, apart from the credentials that were written in it. */
public record ServerUrl(HttpUrl base, String username, String password) {
    /** The messages never repeat the text: it may hold a password. */
    public static ServerUrl parse(String text) {
        HttpUrl url = HttpUrl.parse(text);
        if (url == null || url.encodedPath().contains("@") || url.query() != null || url.fragment() != null) {
            throw new IllegalArgumentException("Give an address such as http://host:port, with http:// or https://"
                    + " in front. In a password, write / as %2F, ? as %3F, # as %23 and % as %25.");
        }
        HttpUrl base = url.newBuilder()
                .username("")
                .password("")
                .encodedPath(url.encodedPath().replaceAll("(?<=.)/+$", ""))
                .build();
        return new ServerUrl(base, url.username(), url.password());
    }

    /** The value of an {@code Authorization} header, or an empty text if there is no user. */
    public String basicAuthorization() {
        return username.isEmpty() ? "" : Credentials.basic(username, password, UTF_8);
    }

    /** Each segment is encoded whole. To CouchDB a bare plus in a path is a space. */
    public HttpUrl.Builder resolve(String... segments) {
        HttpUrl.Builder url = base.newBuilder();
        for (String segment : segments) {
            url.addEncodedPathSegment(URLEncoder.encode(segment, UTF_8).replace("+", "%20"));
        }
        return url;
    }

    /** The first segment that {@link #resolve} was given, such as a database's name, or an empty text. */
    public String firstSegment(HttpUrl resolved) {
        int prefix = base.encodedPath().equals("/") ? 0 : base.pathSize();
        return prefix < resolved.pathSize() ? resolved.pathSegments().get(prefix) : "";
    }

    @Override
    public String toString() {
        return base.toString().replaceAll("/$", "");
    }
}
