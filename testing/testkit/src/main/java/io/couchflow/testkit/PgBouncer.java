// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** The machine's PgBouncer on loopback, in transaction mode, with one connection to each database of a server. */
public final class PgBouncer implements AutoCloseable {
    public static final String MISSING = "pgbouncer is not installed. On Debian: apt-get install pgbouncer";

    private final int port = Loopback.freePort();
    private final ServerFolder sandbox;
    private final Postgres server;

    private PgBouncer(ServerFolder sandbox, Postgres server, String settings) {
        this.sandbox = sandbox;
        this.server = server;
        sandbox.write("users.txt", "\"" + server.username() + "\" \"" + server.password() + "\"\n");
        sandbox.write("pgbouncer.ini", """
                [databases]
                * = host=%1$s port=%2$d
                [pgbouncer]
                listen_addr = %1$s
                listen_port = %3$d
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = users.txt
                pool_mode = transaction
                default_pool_size = 1
                %4$s
                """.formatted(Loopback.HOST, server.port, port, settings));
        NotRoot.handOver(sandbox);
        Path program = program().orElseThrow(() -> new IllegalStateException(MISSING));
        sandbox.start(NotRoot.command(program, "pgbouncer.ini"), Duration.ZERO);
        sandbox.awaitStart(this::listens);
    }

    /** The settings are further lines of its section {@code [pgbouncer]}. */
    public static PgBouncer start(Postgres server, String... settings) {
        return ServerFolder.open("pgbouncer", sandbox -> new PgBouncer(sandbox, server, String.join("\n", settings)));
    }

    /** Whether its tests must run: where it is installed, and always under {@code CI=true}. */
    public static boolean isExpected() {
        return program().isPresent() || "true".equals(System.getenv("CI"));
    }

    /** An address of the server, by way of this pooler. */
    public String inFrontOf(String address) {
        return address.replace(":" + server.port + "/", ":" + port + "/");
    }

    private static Optional<Path> program() {
        return Programs.find("pgbouncer")
                .map(Path::of)
                .or(() -> Optional.of(Path.of("/usr/sbin/pgbouncer")).filter(Files::isExecutable));
    }

    private boolean listens() {
        try {
            new Socket(InetAddresses.forString(Loopback.HOST), port).close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void close() {
        sandbox.close();
    }
}
