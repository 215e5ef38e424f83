package marksheet_java.runner;

import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import marksheet_java.common.Declaration;
import marksheet_java.common.Json;
import marksheet_java.common.Pipe;

/** The reference's side of a stand-in. All that it is asked comes from student code. */
final class Lender {
    private final Stage stage;
    private final Pipe pipe;

    Lender(Stage stage, Pipe pipe) {
        this.stage = stage;
        this.pipe = pipe;
    }

    /** Each call ends with nothing shared, so the next one sends all that it needs. */
    void serve(Map<String, Object> request, Map<String, Object> reply) {
        if (Json.flag(request.get("begins_case")) || stage.loader() == null) {
            stage.load(Map.of());
        }
        Declaration declared = stage.declared((String) request.get("name"));
        List<Executable> overloads = stage.calls.overloadsOf(declared);
        stage.reseed(request.get("seed"));
        stage.console.begin(null, true, false);
        Sharing sharing = new Sharing(0);
        stage.console.borrowedKeyboard = () -> askForLine(sharing);
        Map<String, Object> effects = Json.of("rebound", List.of(), "settled", true);
        List<Object> values = new ArrayList<>();
        try {
            perform(declared, overloads, Json.map(request.get("effects")), sharing, effects, values);
        } catch (Calls.Thrown | Stop error) {
            Throwable cause = Faults.unwrapped(error);
            effects.putAll(Json.of("rebound", List.of(), "raises", Faults.typesOf(cause, stage.program.handout)));
            values = List.of(Faults.messageOf(cause));
            stage.pending = null;
        }
        boolean isSettled = stage.changeableFields().size() <= stage.program.startingValues.size();
        effects.put("printed", stage.console.take(true).get("printed"));
        effects.put("repeats", isSettled && !stage.hasDrawn);
        reply.putAll(Json.of("effects", sharing.send(effects, values, List.of())));
        reply.putAll(Json.of("is_settled", isSettled, "drew", stage.hasDrawn));
    }

    private void perform(Declaration declared, List<Executable> overloads, Map<String, Object> question,
            Sharing sharing, Map<String, Object> effects, List<Object> values) {
        List<Object> received = sharing.receive(question);
        List<Object> given = Json.list(question.get("rebound"));
        Map<Node, Object> objects = new IdentityHashMap<>();
        ToJava toJava = new ToJava(stage, objects);
        for (int at = 0; at < given.size(); at++) {
            Declaration variable = stage.declared((String) given.get(at));
            if (variable.is("variable") && stage.variables.exists(variable)) {
                stage.variables.set(variable, received.get(at), toJava);
            }
        }
        List<Object> args = received.subList(given.size(), received.size());
        Calls.Choice choice = stage.calls.choose(overloads, declared, args, toJava);
        Object result = stage.calls.invoke(choice.callable(), null, choice.args());
        objects.keySet().removeIf(node -> node.is("tuple") || node.is("frozenset"));
        ToData toData = new ToData(stage, Sharing.inverted(objects));
        for (Object each : new ArrayList<>(objects.values())) {
            toData.convert(each, Map.of());
        }
        List<Object> rebound = new ArrayList<>();
        for (Declaration each : stage.program.handout.withRole("variable")) {
            if (stage.variables.exists(each)) {
                rebound.add(each.key);
                values.add(toData.convert(stage.variables.get(each), each.shape));
            }
        }
        values.add(toData.convert(result, declared.shape));
        effects.put("rebound", rebound);
    }

    private String askForLine(Sharing sharing) {
        Map<String, Object> question = Json.of("ask", "input", "names", List.of(), "rebound", List.of());
        question.put("printed", stage.console.take(true).get("screen"));
        sharing.send(question, List.of("", 0L, false), List.of());
        pipe.send(Json.of("kind", "served", "effects", question, "is_waiting", true));
        Map<String, Object> answer = Json.map(pipe.receive().get("effects"));
        List<Object> values = sharing.receive(answer);
        stage.clock.restart();
        return answer.containsKey("raises") ? null : String.valueOf(values.get(values.size() - 1));
    }
}
