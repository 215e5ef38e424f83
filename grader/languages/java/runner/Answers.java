package marksheet_java.runner;

import java.lang.reflect.Executable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import marksheet_java.common.Declaration;

/** A variable that is a problem's answer. Java has no top level, so `main` may be what builds it. */
final class Answers {
    private final Stage stage;
    private final Map<Integer, Object> inMain = new HashMap<>();
    private final Map<Integer, Object> elsewhere = new HashMap<>();

    Answers(Stage stage) {
        this.stage = stage;
    }

    void keep(int number, Object value, boolean isInMain) {
        (isInMain ? inMain : elsewhere).put(number, value);
    }

    /** What `main` does after it has built the variable, such as ask for input, costs nothing. */
    Object valueOf(Declaration declared) {
        inMain.clear();
        elsewhere.clear();
        boolean isField = stage.variables.exists(declared);
        Object before = isField ? stage.variables.get(declared) : null;
        RuntimeException thrown = null;
        Stop stopped = null;
        try {
            runBuilder();
        } catch (Calls.Thrown error) {
            thrown = error;
        } catch (Stop stop) {
            stopped = stop;
        }
        Object field = isField ? stage.variables.get(declared) : null;
        Object value = inMain.getOrDefault(declared.number, field != null ? field : elsewhere.get(declared.number));
        boolean isBroken = stage.pending != null && stage.pending.is("syntax") && before == null;
        if (value != null && !isBroken) {
            stage.pending = null;
            return value;
        }
        if (thrown != null) {
            throw thrown;
        }
        if (stopped != null || !isField && !inMain.containsKey(declared.number)) {
            throw stopped != null ? stopped : stage.program.absence(declared);
        }
        return value;
    }

    private void runBuilder() {
        if (stage.program.builder != null) {
            List<Executable> mains = Types.methodsNamed(stage.loader().named(stage.program.builder), "main");
            Calls.Choice choice = stage.calls.choose(mains, stage.declared("main"), List.of(), new ToJava(stage));
            stage.calls.invoke(choice.callable(), null, choice.args());
        }
    }
}
