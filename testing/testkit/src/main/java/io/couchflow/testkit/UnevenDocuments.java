// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** Messages as many versions of an app would have written them. */
final class UnevenDocuments {
    private static final String[] PHRASES = {
        "مرحبا بالعالم",
        "تم استلام الطلب",
        "配送が遅れています",
        "订单已确认",
        "감사합니다",
        "नमस्ते दुनिया",
        "भुगतान सफल रहा",
        "Ελλάδα",
        "спасибо",
        "👍🏽",
        "🎉 🚚",
        "she said \"no\"",
        "it's 5' 11\"",
        "C:\\Users\\ana",
        "one\ntwo\r\nthree",
        "a\tb",
        "\u001b[0m",
        "<a href=\"/x?a=1&b=2\">"
    };
    private static final List<String> RARE_KEYS = List.of(
            "الاسم",
            "المدينة",
            "名前",
            "住所",
            "नाम",
            "पता",
            "🔥 level",
            "Ref \"old\"",
            "a.b",
            "line\nbreak",
            "Größe",
            "2nd try",
            "order",
            "Status",
            "x-trace",
            "reply_to",
            "retries",
            "flag",
            "score",
            "legacy");

    private UnevenDocuments() {}

    static ObjectNode next(RandomValues random) {
        ObjectNode message = JsonNodeFactory.instance
                .objectNode()
                .put("_id", random.oneOf("", "msg/", "رسالة:", "件-") + random.hex())
                .put("created", random.time())
                .put("status", random.oneOf("open", "closed", "مغلق", "保留"));
        if (random.chance(0.8)) {
            message.put("subject", text(random, 2));
        }
        if (random.chance(0.75)) {
            int phrases = random.chance(0.002) ? 2_000 : random.chance(0.05) ? 120 : 28;
            message.put("body", text(random, random.between(1, phrases)));
        }
        if (random.chance(0.6)) {
            double amount = random.decimal(0, 900, 2);
            if (random.chance(0.8)) {
                message.put("amount", amount);
            } else {
                message.put("amount", random.oneOf(Double.toString(amount), "n/a"));
            }
        }
        if (random.chance(0.7)) {
            ObjectNode author = message.putObject("author").put("name", text(random, 1));
            author.put("phone", "+" + random.between(100_000_000, 999_999_999));
            someOf(RARE_KEYS.subList(0, 6), author, random);
        } else {
            message.put("author", random.words(2));
        }
        if (random.chance(0.3)) {
            ArrayNode replies = message.putArray("replies");
            for (int left = random.between(0, 5); left > 0; left--) {
                replies.addObject().put("at", random.date()).put("text", text(random, 3));
            }
        }
        if (random.chance(0.2)) {
            message.putObject("debug").put("request", TestJson.write(message.path("author")));
        }
        someOf(RARE_KEYS, message, random);
        return message;
    }

    private static void someOf(List<String> keys, ObjectNode object, RandomValues random) {
        for (String key : keys) {
            if (random.chance(0.15)) {
                switch (random.between(0, 9)) {
                    case 0 -> object.putNull(key);
                    case 1 -> object.put(key, random.chance(0.5));
                    case 2, 3 -> object.put(key, random.between(-1_000, 1_000_000));
                    case 4 -> object.putArray(key).add(random.between(0, 9)).add(text(random, 1));
                    default -> object.put(key, text(random, 1));
                }
            }
        }
    }

    private static String text(RandomValues random, int phrases) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < phrases; i++) {
            text.append(i == 0 ? "" : " ").append(random.chance(0.6) ? random.oneOf(PHRASES) : random.words(2));
        }
        return text.toString();
    }
}
