package marksheet_java.compiler;

import java.util.List;
import java.util.Map;
import marksheet_java.common.Json;

/** One of javac's errors. */
record Flaw(String file, int position, int line, int column, String code, String message) {
    Map<String, Object> asFault() {
        return Json.of("kind", "syntax", "message", message, "frames", List.of(List.of(file, line, "")),
                "column", column);
    }
}
