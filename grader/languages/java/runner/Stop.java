package marksheet_java.runner;

import java.util.List;
import java.util.Map;
import marksheet_java.common.Json;

/** Ends a call with a fault of the protocol's. An Error, so that `catch (Exception e)` lets it pass. */
final class Stop extends Error {
    private static final long serialVersionUID = 1;

    final transient Map<String, Object> fault;

    Stop(Map<String, Object> fault) {
        this.fault = fault;
    }

    static Stop of(String kind, String message, String... types) {
        return new Stop(Json.of("kind", kind, "message", message, "types", List.of(types)));
    }

    static Stop missing(String name) {
        return of("missing", name, "NotDeclared", "AttributeError");
    }

    /** A value does not fit the type that the student declared. */
    static Stop misfit(String message) {
        return of("signature", message, "ClassCastException", "TypeError");
    }

    boolean is(String kind) {
        return kind.equals(fault.get("kind"));
    }
}
