// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.couchbase.mock.Bucket;
import com.couchbase.mock.BucketAlreadyExistsException;
import com.couchbase.mock.BucketConfiguration;
import com.couchbase.mock.CouchbaseMock;
import com.couchbase.mock.deps.org.apache.http.protocol.HttpRequestHandler;
import com.couchbase.mock.httpio.HttpServer;
import com.couchbase.mock.memcached.Item;
import com.couchbase.mock.memcached.KeySpec;
import com.couchbase.mock.memcached.MemcachedServer;
import com.couchbase.mock.memcached.protocol.BinaryCommand;
import com.couchbase.mock.memcached.protocol.BinaryGetErrmapResponse;
import com.couchbase.mock.memcached.protocol.CommandCode;
import com.couchbase.mock.memcached.protocol.ErrorCode;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Couchbase's own mock in this JVM: one node with one bucket, whose name is also the user's. It speaks the real
 * key-value protocol, but has no collections, TLS, durability or SQL++.
 */
public final class MockCouchbase implements AutoCloseable {
    public static final String BUCKET = "shop";

    private final String password = UniqueNames.unique("secret");
    private final CouchbaseMock mock;
    private final HttpServer http;
    private final Bucket bucket;
    private final MemcachedServer node;
    private final @Nullable DelayProxy proxy;

    // CouchbaseMock.start() would listen on every interface, so its steps are taken here.
    private MockCouchbase(Duration latency)
            throws IOException, ReflectiveOperationException, BucketAlreadyExistsException {
        ServerSocketChannel channel = ServerSocketChannel.open().bind(Loopback.address(0));
        mock = new CouchbaseMock(channel.socket().getLocalPort(), List.of());
        http = (HttpServer) field(CouchbaseMock.class, "httpServer").get(mock);
        http.bind(channel);
        mock.createBucket(oneNode());
        bucket = mock.getBuckets().values().iterator().next();
        node = bucket.getServers()[0];
        node.setCccpEnabled(true);
        proxy = latency.isZero() ? null : new DelayProxy(node.getPort(), latency);
        if (proxy != null) {
            // Clients go to the port that the node says it has.
            field(MemcachedServer.class, "port").set(node, proxy.port());
        }
        http.start();
    }

    public static MockCouchbase start() {
        return start(Duration.ZERO);
    }

    /** Adds the latency to each key-value round trip. */
    public static MockCouchbase start(Duration latency) {
        try {
            return new MockCouchbase(latency);
        } catch (IOException | ReflectiveOperationException | BucketAlreadyExistsException e) {
            throw new IllegalStateException("Couchbase's mock did not start.", e);
        }
    }

    public String connectionString() {
        return "couchbase://%s:%d=kv,%1$s:%d=manager".formatted(Loopback.HOST, node.getPort(), mock.getHttpPort());
    }

    public String password() {
        return password;
    }

    /** A connector's settings for this bucket. */
    public Map<String, String> settings() {
        return Map.of(
                "couchbase.connection.string", connectionString(),
                "couchbase.username", BUCKET,
                "couchbase.password", password,
                "couchbase.bucket", BUCKET);
    }

    /** Answers SQL++ requests in place of the mock's canned rows. */
    public void onQuery(HttpRequestHandler handler) {
        http.register("/query*", handler);
    }

    /** Answers so many of the next such commands with the error: -1 for all of them, and 0 to stop. */
    public void fail(CommandCode command, ErrorCode error, int count) {
        node.updateFailMakerContext(error, count, command);
    }

    /**
     * Gives a newer server's name and attributes to a spare status. The SDK has no meaning of its own for either, and
     * learns them from the error map when it next connects.
     */
    public ErrorCode defineStatus(String name, String... attributes) {
        ErrorCode spare = ErrorCode.DUMMY_RETRY_CONSTANT;
        Map<String, Object> entry = Map.of("name", name, "desc", name, "attrs", attributes);
        String errorMap = TestJson.write(
                Map.of("version", 1, "revision", 1, "errors", Map.of(Integer.toHexString(spare.value()), entry)));
        try {
            Object[] executors =
                    (Object[]) field(MemcachedServer.class, "executors").get(node);
            // Their interface is not public.
            Class<?> type = executors.getClass().getComponentType();
            executors[CommandCode.GET_ERRMAP.cc()] = Proxy.newProxyInstance(
                    type.getClassLoader(),
                    new Class<?>[] {type},
                    (self, execute, arguments) -> new BinaryGetErrmapResponse((BinaryCommand) arguments[0], errorMap));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
        return spare;
    }

    /** As it is stored, even if it has expired. The SDK cannot read an expiry from the mock. */
    public @Nullable Item item(String id) {
        return items().get(new KeySpec(id, bucket.getVbIndexForKey(id)));
    }

    /** Stores a JSON document without a client. The xattrs are one JSON object. */
    void put(String id, String json, @Nullable String xattrs) {
        KeySpec key = new KeySpec(id, bucket.getVbIndexForKey(id));
        byte[] attributes = xattrs == null ? null : xattrs.getBytes(UTF_8);
        node.getStorage()
                .getCache(key.vbId)
                .getMap()
                .put(key, new Item(key, 0, 0, json.getBytes(UTF_8), attributes, 1, (byte) 0));
    }

    void remove(String id) {
        KeySpec key = new KeySpec(id, bucket.getVbIndexForKey(id));
        node.getStorage().getCache(key.vbId).getMap().remove(key);
    }

    /** A live view. */
    public Map<KeySpec, Item> items() {
        return Collections.unmodifiableMap(node.getStorage().getCache((short) 0).getMap());
    }

    /**
     * Turns Nagle's algorithm off on the open connections. The mock leaves it on, which costs a client that waits for
     * its last reply about 40 ms each time.
     */
    public void replyWithoutDelay() {
        try {
            for (SelectionKey key :
                    ((Selector) field(MemcachedServer.class, "selector").get(node)).keys()) {
                if (key.channel() instanceof SocketChannel client && client.isOpen()) {
                    client.socket().setTcpNoDelay(true);
                }
            }
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        if (proxy != null) {
            proxy.close();
        }
        mock.stop();
    }

    private BucketConfiguration oneNode() {
        BucketConfiguration config = new BucketConfiguration();
        config.name = BUCKET;
        config.password = password;
        config.hostname = Loopback.HOST;
        config.numNodes = 1;
        config.numReplicas = 0;
        config.numVBuckets = 64;
        return config;
    }

    private static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
