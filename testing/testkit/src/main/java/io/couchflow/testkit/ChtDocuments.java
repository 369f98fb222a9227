// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.UUID;

/** Documents shaped like those of the Community Health Toolkit's {@code medic} database. */
final class ChtDocuments {
    /** Of each so many documents, the first is a household and the next three are its members. */
    private static final int HOUSEHOLD = 20;

    private static final List<String> SIGNS = List.of(
            "fever", "cough", "diarrhoea", "bleeding", "swelling", "headache", "convulsions", "vomiting", "pallor");

    private ChtDocuments() {}

    static ObjectNode next(RandomValues random, int i) {
        int household = i - i % HOUSEHOLD;
        int place = i % HOUSEHOLD;
        if (place < 4) {
            return contact(random, i, household);
        }
        int patient = household + random.between(1, 3);
        return place < 12 ? report(random, i, patient) : place < 19 ? task(random, i, patient) : target(random, i);
    }

    private static ObjectNode contact(RandomValues random, int i, int household) {
        ObjectNode contact = document(uuid("", i), i == household ? "clinic" : "person")
                .put("name", random.words(2))
                .put("reported_date", random.time())
                .put("notes", random.words(random.between(0, 8)));
        if (i == household) {
            contact.put("place_id", "" + (10_000 + i)).put("geolocation", "");
            lineage(contact.putObject("contact").put("_id", uuid("", i + 1)), household);
            area(contact, i);
        } else {
            contact.put("patient_id", "" + (10_000 + i))
                    .put("date_of_birth", random.date())
                    .put("sex", random.oneOf("female", "male"))
                    .put("phone", "+2547" + random.between(10_000_000, 99_999_999));
            lineage(contact, household);
        }
        contact.putObject("meta").put("created_by", user(i)).put("created_by_person_uuid", uuid("worker", i / 2_000));
        return contact;
    }

    /** The app's forms store every answer as a string. */
    private static ObjectNode report(RandomValues random, int i, int patient) {
        String form = random.oneOf("pregnancy", "pregnancy_home_visit", "delivery", "assessment", "immunization");
        ObjectNode report = document(uuid("", i), "data_record")
                .put("form", form)
                .put("content_type", "xml")
                .put("reported_date", random.time())
                .put("from", "+2547" + (10_000_000 + i / 2_000));
        area(report.putObject("contact").put("_id", uuid("worker", i / 2_000)), i);
        report.putArray("hidden_fields").add("meta").add("inputs");
        ObjectNode fields = report.putObject("fields");
        ObjectNode inputs = fields.putObject("inputs").put("source", random.oneOf("contact", "task", "user"));
        inputs.putObject("meta").putObject("location").put("lat", "").put("long", "");
        lineage(inputs.putObject("contact").put("_id", uuid("", patient)).put("name", random.words(2)), patient);
        fields.put("patient_uuid", uuid("", patient))
                .put("patient_id", "" + (10_000 + patient))
                .put("patient_name", random.words(2))
                .put("patient_age_in_years", "" + random.between(0, 60));
        ObjectNode answers = fields.putObject(form).put("visit_date", random.date());
        SIGNS.forEach(sign -> answers.put(sign, random.oneOf("yes", "no", "no", "")));
        answers.put("weight", "" + random.decimal(2, 90, 1)).put("notes", random.words(random.between(0, 12)));
        fields.putObject("meta").put("instanceID", "uuid:" + uuid("instance", i));
        if (random.chance(0.7)) {
            report.putObject("geolocation")
                    .put("latitude", random.decimal(-4, 4, 7))
                    .put("longitude", random.decimal(34, 41, 7))
                    .putNull("altitude")
                    .put("accuracy", random.decimal(3, 90, 3));
        } else {
            report.putObject("geolocation").put("code", 3).put("message", "Timeout expired");
        }
        return report;
    }

    private static ObjectNode task(RandomValues random, int i, int patient) {
        long authored = random.time();
        String name = random.oneOf("anc.facility_reminder", "pnc.danger_sign_followup", "immunization.due");
        String emission = uuid("", i - 8) + "~" + name;
        ObjectNode task = document("task~" + user(i) + "~" + emission + "~" + authored, "task")
                .put("authoredOn", authored)
                .put("user", user(i))
                .put("requester", uuid("", patient))
                .put("owner", uuid("", patient));
        ArrayNode history = task.putArray("stateHistory");
        List<String> states = List.of("Draft", "Ready", random.oneOf("Completed", "Failed", "Cancelled"));
        for (String state : states.subList(0, random.between(1, 3))) {
            task.put("state", state);
            history.addObject().put("state", state).put("timestamp", authored + history.size() * 86_400_000L);
        }
        ObjectNode shown = task.putObject("emission")
                .put("_id", emission)
                .put("title", "task." + name + ".title")
                .put("deleted", false)
                .put("resolved", random.chance(0.5))
                .put("dueDate", random.date())
                .put("startDate", random.date())
                .put("endDate", random.date());
        shown.putObject("contact").put("name", random.words(2));
        ObjectNode action = shown.putArray("actions").addObject();
        action.put("type", "report").put("form", "pregnancy_home_visit").put("label", "Follow up");
        action.putObject("content").put("source", "task").put("source_id", uuid("", i - 8));
        return task;
    }

    private static ObjectNode target(RandomValues random, int i) {
        String month = random.date().substring(0, 7);
        ObjectNode target = document("target~" + month + "~" + uuid("", i) + "~" + user(i), "target")
                .put("user", user(i))
                .put("owner", uuid("worker", i / 2_000))
                .put("reporting_period", month)
                .put("updated_date", random.time());
        ArrayNode targets = target.putArray("targets");
        for (String sign : SIGNS) {
            ObjectNode value =
                    targets.addObject().put("id", sign + "-cases-this-month").putObject("value");
            value.put("pass", random.between(0, 20)).put("total", random.between(20, 40));
        }
        return target;
    }

    private static void lineage(ObjectNode contact, int i) {
        area(contact.putObject("parent").put("_id", uuid("", i - i % HOUSEHOLD)), i);
    }

    private static void area(ObjectNode child, int i) {
        ObjectNode area = child.putObject("parent").put("_id", uuid("area", i / 2_000));
        area.putObject("parent").put("_id", uuid("district", i / 40_000));
    }

    private static String user(int i) {
        return "org.couchdb.user:chw" + i / 2_000;
    }

    private static String uuid(String kind, int number) {
        return UUID.nameUUIDFromBytes((kind + number).getBytes(UTF_8)).toString();
    }

    private static ObjectNode document(String id, String type) {
        return JsonNodeFactory.instance.objectNode().put("_id", id).put("type", type);
    }
}
