package marksheet_java.runner;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import marksheet_java.common.Declaration;
import marksheet_java.common.Json;
import marksheet_java.common.Pipe;

/** The student's side of a stand-in: the reference does a helper's job, in its own worker. */
final class StandIns {
    private static final int REMEMBERED_CHARACTERS = 2_000_000;

    private final Stage stage;
    private final Pipe pipe;
    /** Saves a trip when a call is made again just as before. */
    private final Map<String, Map<String, Object>> answers = new HashMap<>();
    private int room = REMEMBERED_CHARACTERS;
    /** What the reference still holds from a call that did not settle. */
    private Sharing unsettled;

    StandIns(Stage stage, Pipe pipe) {
        this.stage = stage;
        this.pipe = pipe;
    }

    void beginCase() {
        unsettled = null;
    }

    synchronized Object call(Declaration declared, Method own, Object[] args) {
        List<Declaration> variables = stage.program.handout.withRole("variable");
        variables.removeIf(each -> !stage.variables.exists(each));
        Map<Object, Node> nodes = new IdentityHashMap<>();
        ToData toData = new ToData(stage, nodes);
        List<Object> names = new ArrayList<>();
        List<Object> sent = new ArrayList<>();
        List<Type> types = new ArrayList<>();
        for (Declaration each : variables) {
            names.add(each.key);
            sent.add(toData.convert(stage.variables.get(each), each.shape));
            types.add(stage.variables.field(each).getGenericType());
        }
        for (int at = 0; at < args.length && at < declared.parameters.size(); at++) {
            sent.add(toData.convert(args[at], declared.parameters.get(at).shape()));
            types.add(own.getGenericParameterTypes()[at]);
        }
        Sharing sharing = new Sharing(unsettled == null ? 0 : unsettled.nextNumber());
        Map<String, Object> question = Json.of("ask", "stand_in", "names", List.of(), "rebound", names, "printed", "");
        sharing.send(question, sent, unsettled == null ? List.of() : unsettled.known());
        Map<String, Object> effects = exchange(declared.key, question);
        while (effects.containsKey("ask")) {
            effects = send("", answer(effects, sharing));
        }
        List<Object> values = unpack(effects, sharing);
        unsettled = effects.containsKey("settled") ? null : sharing;
        ToJava toJava = new ToJava(stage, Sharing.inverted(nodes));
        for (int at = 0; at < sent.size(); at++) {
            if (sent.get(at) instanceof Node && !((Node) sent.get(at)).kind.equals("tuple")) {
                toJava.convert(sent.get(at), types.get(at));
            }
        }
        return result(effects, values, own, toJava);
    }

    private Object result(Map<String, Object> effects, List<Object> values, Method own, ToJava toJava) {
        List<Object> rebound = Json.list(effects.get("rebound"));
        for (int at = 0; at < rebound.size(); at++) {
            Declaration variable = stage.declared((String) rebound.get(at));
            if (stage.variables.exists(variable)) {
                stage.variables.set(variable, values.get(at), toJava);
            }
        }
        List<Object> rest = values.subList(rebound.size(), values.size());
        if (effects.containsKey("raises")) {
            throw new Calls.Thrown(ownError(Json.list(effects.get("raises")), rest.isEmpty() ? "" : "" + rest.get(0)));
        }
        return own.getReturnType() == void.class ? null : toJava.convert(rest.get(0), own.getGenericReturnType());
    }

    private List<Object> unpack(Map<String, Object> effects, Sharing sharing) {
        System.out.print(effects.get("printed"));
        return sharing.receive(effects);
    }

    /** The reference may ask for a line of input, and for nothing else. */
    private Map<String, Object> answer(Map<String, Object> effects, Sharing sharing) {
        List<Object> values = unpack(effects, sharing);
        Map<String, Object> reply = Json.of("rebound", List.of(), "printed", "");
        String line = null;
        if (effects.get("ask").equals("input")) {
            System.out.print(values.get(Json.list(effects.get("rebound")).size()));
            line = stage.console.readLine();
        }
        if (line == null) {
            reply.put("raises", List.of("EOFError"));
        }
        return sharing.send(reply, List.of(line == null ? "" : line), List.of());
    }

    private Map<String, Object> exchange(String name, Map<String, Object> question) {
        String text = unsettled == null ? name + Json.write(question) : "";
        Map<String, Object> reply = answers.get(text);
        if (reply == null) {
            reply = send(name, question);
            if (!text.isEmpty() && Json.flag(reply.get("repeats")) && text.length() < room) {
                answers.put(text, reply);
                room -= 2 * text.length();
            }
        }
        return reply;
    }

    private Map<String, Object> send(String name, Map<String, Object> effects) {
        if (!pipe.send(Json.of("kind", "stand_in", "name", name, "effects", effects))) {
            throw Wire.tooLong();
        }
        return Json.map(pipe.receive().get("effects"));
    }

    /** The exception as this side's class of that name, so that its `catch` meets it. */
    private Throwable ownError(List<Object> names, String message) {
        for (Object name : names) {
            List<String> classes = new ArrayList<>(stage.program.classes.keySet());
            classes.removeIf(each -> !each.matches("(.*[.$])?" + Pattern.quote((String) name)));
            for (Map.Entry<String, Object> each : stage.program.handout.errors.entrySet()) {
                if (each.getKey().endsWith("." + name) || Json.list(each.getValue()).contains(name)) {
                    classes.add(each.getKey());
                }
            }
            for (String each : classes) {
                Class<?> type = stage.loader().named(each);
                if (Throwable.class.isAssignableFrom(type)) {
                    return made(type, message);
                }
            }
        }
        return new RuntimeException(message);
    }

    private static Throwable made(Class<?> type, String message) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor(String.class);
            constructor.trySetAccessible();
            return (Throwable) constructor.newInstance(message);
        } catch (ReflectiveOperationException unusable) {
            return (Throwable) Records.allocate(type);
        }
    }
}
