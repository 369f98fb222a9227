// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded documents for demos and benchmarks. */
public enum SampleDocuments {
    /** Flat, with one shape. About 150 bytes. */
    CITIES,
    /** Users, products and orders told apart by {@code type}, with nested objects and arrays. About 350 bytes. */
    SHOP,
    /** Field reports with about 60 of 150 optional nested answers, so few share a shape. About 1.8 KB. */
    FORMS,
    /** Escapes and many scripts in values and keys, and fields that come, go and change type. About 600 bytes, some 30 KB. */
    UNEVEN,
    /** The Community Health Toolkit's contacts, reports, tasks and targets, told apart by {@code type}. About 1 KB. */
    CHT;

    private static final int BATCH = 2_000;

    /** Compact JSON. The same seed gives the same documents, as long as the stream stays sequential. */
    public Stream<String> generate(int count, long seed) {
        RandomValues random = new RandomValues(seed);
        return IntStream.range(0, count).mapToObj(i -> TestJson.write(document(random, i)));
    }

    /** Throws if the database already has one of the ids. */
    public void load(Database db, int count, long seed) {
        List<String> batch = new ArrayList<>();
        for (Iterator<String> documents = generate(count, seed).iterator(); documents.hasNext(); ) {
            batch.add(documents.next());
            if (batch.size() == BATCH || !documents.hasNext()) {
                db.write(batch);
                batch.clear();
            }
        }
    }

    private ObjectNode document(RandomValues random, int i) {
        return switch (this) {
            case CITIES -> city(random);
            case FORMS -> form(random);
            case UNEVEN -> UnevenDocuments.next(random);
            case CHT -> ChtDocuments.next(random, i);
            case SHOP ->
                switch (i % 10) {
                    case 0, 1 -> user(random, i);
                    case 2 -> product(random, i);
                    default -> order(random, i);
                };
        };
    }

    private static ObjectNode city(RandomValues random) {
        String name = random.words(1);
        ObjectNode city =
                withId(random.hex()).put("name", name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1));
        return locate(city, random)
                .put("country", random.oneOf("GB", "BR", "BD", "ZA"))
                .put("population", random.between(1_000, 9_000_000))
                .put(
                        "timezone",
                        random.oneOf("Europe/London", "America/Fortaleza", "Asia/Dhaka", "Africa/Johannesburg"));
    }

    private static ObjectNode user(RandomValues random, int i) {
        ObjectNode user = withId("user:" + i)
                .put("type", "user")
                .put("name", random.words(2))
                .put("dob", random.date())
                .put("employed", random.chance(0.7))
                .put("grade", random.decimal(1, 9, 1));
        address(user.putObject("address"), random);
        ArrayNode tags = user.putArray("tags");
        for (int left = random.between(0, 4); left > 0; left--) {
            tags.add(random.words(1));
        }
        return user;
    }

    private static ObjectNode product(RandomValues random, int i) {
        return withId("product:" + i)
                .put("type", "product")
                .put("title", random.words(3))
                .put("description", random.words(25))
                .put("price", random.decimal(1, 500, 2))
                .put("stock", random.between(0, 999));
    }

    private static ObjectNode order(RandomValues random, int i) {
        ArrayNode basket = JsonNodeFactory.instance.arrayNode();
        long cents = 0;
        for (int left = random.between(1, 5); left > 0; left--) {
            int quantity = random.between(1, 5);
            double price = random.decimal(1, 500, 2);
            cents += quantity * Math.round(price * 100);
            basket.addObject()
                    .put("productId", "product:" + (random.between(0, i / 10) * 10 + 2))
                    .put("quantity", quantity)
                    .put("price", price);
        }
        ObjectNode order = withId("order:" + i)
                .put("type", "order")
                .put("customerId", "user:" + random.between(0, i / 10) * 10)
                .put("date", random.date())
                .put("paid", random.chance(0.9))
                .put("total", cents / 100.0);
        address(order.putObject("delivery"), random);
        return order.set("basket", basket);
    }

    private static ObjectNode form(RandomValues random) {
        ObjectNode form =
                withId(random.hex() + random.hex()).put("form", "visit").put("reported", random.time());
        locate(form.putObject("location"), random);
        ObjectNode fields = form.putObject("fields");
        for (int s = 0; s < 10; s++) {
            ObjectNode section = fields.putObject("section" + s);
            for (int q = 0; q < 15; q++) {
                if (random.chance(0.4)) {
                    String question = "question" + q;
                    switch ((s + q) % 4) {
                        case 0 -> section.put(question, random.words(4));
                        case 1 -> section.put(question, random.between(0, 500));
                        case 2 -> section.put(question, random.chance(0.5));
                        default -> section.put(question, random.date());
                    }
                }
            }
        }
        return form;
    }

    private static void address(ObjectNode address, RandomValues random) {
        address.put("street", random.between(1, 200) + " " + random.words(2))
                .put("zip", String.format(Locale.ROOT, "%05d", random.between(0, 99_999)));
        locate(address.putObject("map"), random);
    }

    private static ObjectNode locate(ObjectNode place, RandomValues random) {
        return place.put("latitude", random.decimal(-90, 90, 5)).put("longitude", random.decimal(-180, 180, 5));
    }

    private static ObjectNode withId(String id) {
        return JsonNodeFactory.instance.objectNode().put("_id", id);
    }
}
