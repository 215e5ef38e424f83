package marksheet_java.runner;

import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;
import marksheet_java.common.Json;

/** What the grader and the compiler say of the student's program. */
final class Program {
    final Handout handout;
    final Map<String, Object> startingValues;
    final Map<String, Object> files;
    final boolean runsAllFunctions;
    final boolean isReference;
    final boolean watchesCalls;
    final Map<String, byte[]> classes = new LinkedHashMap<>();
    /** By class. */
    final Map<String, Object> sourceFiles;
    /** Each is a fault, for a part that did not compile. */
    final List<Object> errors;
    /** The class of the `main` that builds the variables which are answers, if any. */
    final String builder;
    final boolean usesFiles;
    final boolean hashesArrays;
    /** The file, first line and last line of each. */
    final List<Object> loops;
    private final Map<String, Object> homes;
    private final Map<String, Object> lost;

    Program(Map<String, Object> setup) {
        Map<String, Object> code = Json.map(Json.map(setup.get("built")).get("code"));
        handout = new Handout(Json.map(setup.get("handout")));
        startingValues = Json.map(setup.get("variables"));
        files = Json.map(setup.get("files"));
        runsAllFunctions = Json.flag(Json.map(setup.get("loading")).get("as_script"));
        watchesCalls = "calls".equals(Json.map(setup.get("loading")).get("watches"));
        isReference = Json.flag(setup.get("is_reference"));
        for (Map.Entry<String, Object> each : Json.map(code.get("classes")).entrySet()) {
            classes.put(each.getKey(), Base64.getDecoder().decode((String) each.getValue()));
        }
        sourceFiles = Json.map(code.get("files"));
        errors = Json.list(code.get("errors"));
        builder = (String) code.get("builder");
        usesFiles = Json.flag(code.get("uses_files"));
        hashesArrays = Json.flag(code.get("hashes_arrays"));
        loops = Json.list(code.get("loops"));
        homes = Json.map(code.get("homes"));
        lost = Json.map(code.get("lost"));
    }

    /** The class that holds a member, or that is the class asked for. Null if there is none. */
    String home(Declaration declared) {
        return (String) homes.get(declared.key);
    }

    /** Why a name is not there: it did not compile, or was never written. */
    Stop absence(Declaration declared) {
        Object error = lost.get(declared.key);
        return error == null ? Stop.missing(declared.name) : error(Json.whole(error));
    }

    Stop error(int number) {
        return new Stop(new LinkedHashMap<>(Json.map(errors.get(number))));
    }
}
