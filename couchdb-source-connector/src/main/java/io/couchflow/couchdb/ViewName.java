// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.json.Json;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A view, as {@code design/view}. */
record ViewName(String design, String view) {
    private static final Pattern FORM = Pattern.compile("/?(?:_design/)?([^/]+)/(?:_view/)?([^/]+)/?");

    /** Also takes the form that a view has in a URL. */
    static ViewName parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(Json.quote(text) + " is not of the form design/view.");
        }
        return new ViewName(parts.group(1).strip(), parts.group(2).strip());
    }

    @Override
    public String toString() {
        return Json.quote(design + "/" + view);
    }
}
