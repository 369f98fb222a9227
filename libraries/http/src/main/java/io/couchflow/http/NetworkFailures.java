// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import com.google.common.base.Strings;
import io.couchflow.errors.ServerException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import okhttp3.HttpUrl;

/** Explains a failure to get an answer. The IOException is not kept as its cause, because OkHttp quotes the bytes that it cannot parse. */
record NetworkFailures(HttpSettings settings) {
    private static final Pattern NO_TUNNEL = Pattern.compile("Unexpected response code for CONNECT: (\\d{3})");

    ServerException of(HttpUrl url, IOException e) {
        String text = Strings.nullToEmpty(e.getMessage());
        if (e instanceof SSLPeerUnverifiedException || e.getCause() instanceof CertificateException) {
            return ServerException.fatal(
                    "The certificate of " + server(url) + " is not trusted for that host. For a private CA, set "
                            + settings.tls().caSetting() + ".");
        }
        if (text.equals("Failed to authenticate with proxy")) {
            return proxyWantsLogin(url);
        }
        if (e instanceof UnknownHostException) {
            return ServerException.unreachable(message(url, "the host is unknown"));
        }
        if (e instanceof ConnectException
                || e instanceof NoRouteToHostException
                || text.equalsIgnoreCase("Connect timed out")) {
            return ServerException.unreachable(message(url, "nothing accepts connections there"));
        }
        Matcher noTunnel = NO_TUNNEL.matcher(text);
        String cause = "the connection broke, or the answer was not HTTP";
        if (noTunnel.matches()) {
            cause = "the proxy answered " + noTunnel.group(1) + " and opened no tunnel";
        } else if (e instanceof SocketTimeoutException) {
            cause = "it did not answer in time";
        } else if (e instanceof SSLException) {
            cause = "TLS failed (" + text + ")";
        }
        return ServerException.retriable(message(url, cause));
    }

    ServerException proxyWantsLogin(HttpUrl url) {
        return ServerException.fatal(
                message(url, "the proxy refused the login (407). Put name:password@ before the proxy's host"));
    }

    private String message(HttpUrl url, String cause) {
        String route = settings.proxies().route(url);
        String subject =
                settings.name().isEmpty() ? "Cannot read from " + server(url) : "Cannot use " + settings.name();
        return subject + ":" + (route.isEmpty() ? "" : route + ",") + " " + cause + ".";
    }

    private static String server(HttpUrl url) {
        return url.scheme() + "://" + url.host() + ":" + url.port();
    }
}
