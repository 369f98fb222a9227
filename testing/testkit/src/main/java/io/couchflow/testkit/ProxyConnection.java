// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** HTTP/1.1 on the client's side of the proxy. A plain socket lets a response break off at any byte. */
final class ProxyConnection {
    record Request(String method, String target, Map<String, List<String>> headers, ByteArrayOutputStream body) {
        String line() {
            return method + " " + target;
        }
    }

    private final InputStream in;
    private final OutputStream out;
    private boolean hasBody;

    ProxyConnection(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
        out = new BufferedOutputStream(socket.getOutputStream(), 1 << 16);
    }

    Request read() throws IOException {
        String[] start = readLine().split(" ", 3);
        if (start.length < 3) {
            throw new IOException("Not an HTTP request");
        }
        Map<String, List<String>> headers = readHeaders();
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        if (headers.containsKey("Transfer-Encoding")) {
            for (int size; (size = Integer.parseInt(readLine(), 16)) > 0; readLine()) {
                body.write(in.readNBytes(size));
            }
            readHeaders();
        } else {
            body.write(in.readNBytes(Integer.parseInt(
                    headers.getOrDefault("Content-Length", List.of("0")).get(0))));
        }
        hasBody = !start[0].equals("HEAD");
        return new Request(start[0], start[1], headers, body);
    }

    /** Begins a response. Its body is chunked, so that a client can tell when it is unfinished. */
    void begin(int status, Map<String, List<String>> headers) throws IOException {
        hasBody &= status != 204 && status != 304;
        writeLine("HTTP/1.1 " + status + " ");
        for (var header : headers.entrySet()) {
            for (String value : header.getValue()) {
                writeLine(header.getKey() + ": " + value);
            }
        }
        if (hasBody) {
            writeLine("Transfer-Encoding: chunked");
        }
        writeLine("");
        out.flush();
    }

    void write(byte[] bytes) throws IOException {
        if (hasBody && bytes.length > 0) {
            writeLine(Integer.toHexString(bytes.length));
            out.write(bytes);
            writeLine("");
            out.flush();
        }
    }

    void end() throws IOException {
        if (hasBody) {
            writeLine("0\r\n");
            out.flush();
        }
    }

    void awaitHangUp() throws IOException {
        in.transferTo(OutputStream.nullOutputStream());
    }

    private Map<String, List<String>> readHeaders() throws IOException {
        Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String line = readLine(); !line.isEmpty(); line = readLine()) {
            String[] header = line.split(":", 2);
            headers.computeIfAbsent(header[0], name -> new ArrayList<>()).add(header[1].strip());
        }
        return headers;
    }

    private String readLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException();
            }
            line.write(next);
        }
        return line.toString(ISO_8859_1).strip();
    }

    private void writeLine(String line) throws IOException {
        out.write((line + "\r\n").getBytes(ISO_8859_1));
    }
}
