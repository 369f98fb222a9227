// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.errors.InputException;
import io.couchflow.errors.SettingsException;
import io.couchflow.json.Json;
import io.couchflow.sql.views.Metaschema;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** A file that the user names, such as a transform, with the name that messages give it. */
public record UserFile(String name, String text) {
    /** Without a file, the metaschema that defines nothing. */
    public static Metaschema metaschema(@Nullable Path path) {
        if (path == null) {
            return Metaschema.NONE;
        }
        UserFile file = read(path);
        try {
            return Metaschema.parse(file.text(), file.name());
        } catch (InputException e) {
            throw new SettingsException(String.valueOf(e.getMessage()));
        }
    }

    public Properties properties() {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(text));
        } catch (IOException | IllegalArgumentException e) {
            throw new SettingsException(
                    Json.quote(name) + " is not a properties file. In one, a backslash is written twice.");
        }
        return properties;
    }

    public static UserFile read(Path path) {
        try {
            return new UserFile(path.toString(), Files.readString(path).replaceFirst("^\\uFEFF", ""));
        } catch (IOException e) {
            String cause = e instanceof NoSuchFileException
                    ? "it does not exist"
                    : e instanceof CharacterCodingException ? "it is not UTF-8 text" : "it is not a readable file";
            throw new SettingsException("Cannot read " + Json.quote(path.toString()) + ": " + cause + ".");
        }
    }
}
