// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.net.URI;
import java.util.List;

/** One member of a {@link CouchDbCluster}. As a client, it sends its requests to that node alone. */
public final class CouchDbNode extends CouchDbClient {
    static final List<String> NAMES =
            List.of("node0@" + Loopback.HOST, "node1@" + Loopback.HOST, "node2@" + Loopback.HOST);

    private static final int DEFAULT_SYNC_CONCURRENCY = 10;

    private final ServerFolder sandbox;
    private final ErlangNetwork network;
    private final String name;
    private final String clusterId;
    private final CouchDbLauncher launcher;
    private int syncConcurrency = DEFAULT_SYNC_CONCURRENCY;

    /** {@code clusterId} serves as the uuid, the cookie secret and the admin's salt, which members must share. */
    CouchDbNode(ServerFolder sandbox, ErlangNetwork network, String name, String clusterId, String password) {
        super("http://admin:" + password + "@" + Loopback.HOST + ":" + Loopback.freePort());
        this.sandbox = sandbox;
        this.network = network;
        this.name = name;
        this.clusterId = clusterId;
        launcher = new CouchDbLauncher(
                sandbox, port(), false, network.arguments(name), username(), hash(password, clusterId));
    }

    /** The Erlang name, as {@code _membership} and shard maps give it. */
    public String name() {
        return name;
    }

    public void kill() {
        sandbox.stop();
    }

    /** Starts a killed or wiped node, and returns when it has joined the others and knows their databases. */
    public void start() {
        launch();
        join();
    }

    /** Stops the process with SIGSTOP. It still accepts connections. The others give it up after 45 to 75 s. */
    public void freeze() {
        sandbox.server().setFrozen(true);
    }

    public void thaw() {
        sandbox.server().setFrozen(false);
        join();
    }

    /** Kills the node and deletes all its data, as when a disk is replaced. */
    public void wipe() {
        kill();
        Folders.delete(launcher.dataFolder());
    }

    /** Changes a setting of this node alone. It lasts through restarts. */
    public void configure(String section, String key, String value) {
        request("PUT", "/_node/_local/_config/" + section + "/" + key, TestJson.write(value));
    }

    /** From now on, this node refuses the others' session cookies, and they refuse its. */
    public void useOwnCookieSecret() {
        configure("chttpd_auth", "secret", UniqueNames.unique("secret"));
    }

    /** Keeps the admin's password, but salts it anew, which has the same effect on the admin's cookies. */
    public void useOwnAdminSalt() {
        putAdmin(username(), password());
    }

    /** This node's copy of the shards of a database. */
    public Replica replica(Database database) {
        return new Replica(this, database);
    }

    int port() {
        return URI.create(url()).getPort();
    }

    void launch() {
        launcher.configure("""
                [couchdb]
                uuid = %s
                [chttpd_auth]
                secret = %s
                [mem3]
                sync_concurrency = %d
                """.formatted(clusterId, clusterId, syncConcurrency));
        launcher.launch();
    }

    /** The shard maps are fetched by hand, because internal replication may be off. */
    void join() {
        sandbox.awaitStart(() -> admin.answers("/_up"));
        for (String member : NAMES) {
            // A member that it knows already is a conflict, which is as good.
            admin.send("PUT", "/_node/_local/_nodes/" + member, "{}");
        }
        network.evaluate(
                name,
                "[rpc:call(N, mem3_rep, go, [<<\"_dbs\">>, node()], 10000) || N <- ['" + String.join("','", NAMES)
                        + "'], N =/= node(), net_adm:ping(N) =:= pong]");
    }

    /** The process that pushes to other replicas reads its setting only as it starts, and then pushes everything. */
    void replicateInternally(boolean on) {
        syncConcurrency = on ? DEFAULT_SYNC_CONCURRENCY : 0;
        if (sandbox.server().isAlive()) {
            network.evaluate(name, """
                    ok = config:set("mem3", "sync_concurrency", "%d", false),
                    ok = supervisor:terminate_child(mem3_sup, mem3_sync),
                    {ok, _} = supervisor:restart_child(mem3_sup, mem3_sync)
                    """.formatted(syncConcurrency));
        }
    }

    ServerFolder sandbox() {
        return sandbox;
    }
}
