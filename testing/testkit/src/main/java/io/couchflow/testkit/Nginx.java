// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.nio.file.Path;
import java.time.Duration;

/** conda-forge's nginx on loopback. */
public final class Nginx implements AutoCloseable {
    /** The one user in the file {@code htpasswd}. */
    public static final String USERNAME = "gatekeeper";

    public static final String PASSWORD = "gatesecret";

    private final int port = Loopback.freePort();
    private final ServerFolder sandbox;

    private Nginx(ServerFolder sandbox, String locations) {
        this.sandbox = sandbox;
        sandbox.write("htpasswd", USERNAME + ":{PLAIN}" + PASSWORD + "\n");
        // As one process it changes to no other user, who could not read the folder. Yet the user must exist.
        Path config = sandbox.write("nginx.conf", """
                daemon off;
                master_process off;
                user root;
                pid nginx.pid;
                events {}
                http {
                    access_log off;
                    client_body_temp_path body;
                    proxy_temp_path proxy;
                    fastcgi_temp_path fastcgi;
                    uwsgi_temp_path uwsgi;
                    scgi_temp_path scgi;
                    server {
                        listen %s:%d;
                        root empty;
                        %s
                    }
                }
                """.formatted(Loopback.HOST, port, locations));
        Path program = CondaForge.install(Cache.ofUser(), "nginx", "1.31.1").resolve("bin/nginx");
        sandbox.start(
                new ProcessBuilder(
                        program.toString(), "-e", "stderr", "-p", sandbox.folder() + "/", "-c", config.toString()),
                Duration.ZERO);
        sandbox.awaitStart(() -> Loopback.accepts(port));
    }

    /** Takes the inside of a {@code server} block. */
    public static Nginx start(String locations) {
        return ServerFolder.open("nginx", sandbox -> new Nginx(sandbox, locations));
    }

    public String url() {
        return "http://" + Loopback.HOST + ":" + port;
    }

    @Override
    public void close() {
        sandbox.close();
    }
}
