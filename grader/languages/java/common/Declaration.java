package marksheet_java.common;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A Declaration describes one name of the handout, as in protocol/declarations.py. */
public final class Declaration {
    public final int number;
    public final String key;
    public final String role;
    public final String name;
    public final String type;
    public final Map<String, Object> shape;
    public final List<Slot> parameters = new ArrayList<>();
    public final List<Object> defaults;
    public final boolean isRecord;
    public final boolean isHelper;
    public final boolean isAsked;
    public final boolean buildsAnswer;
    /** This holds the code of a problem's `run`, and is empty for any other declaration. */
    public final String body;
    /** This names the class that the handout puts a function in, unless that is its holder. */
    public final String home;
    public final List<Object> interfaces;

    /** A Slot describes a parameter, or a record's field. */
    public record Slot(String key, String name, String type, Map<String, Object> shape) {
    }

    Declaration(int number, Map<String, Object> data) {
        this.number = number;
        key = (String) data.get("key");
        role = (String) data.get("role");
        name = (String) data.get("name");
        type = (String) data.get("type");
        shape = Json.map(data.get("shape"));
        defaults = Json.list(data.get("defaults"));
        isRecord = Json.flag(data.get("is_record"));
        isHelper = Json.flag(data.get("is_helper"));
        isAsked = Json.flag(data.get("is_asked"));
        buildsAnswer = Json.flag(data.get("builds_answer"));
        body = (String) data.getOrDefault("body", "");
        home = (String) data.getOrDefault("home", "");
        interfaces = Json.list(data.get("interfaces"));
        for (Object item : Json.list(data.get("parameters"))) {
            Map<String, Object> slot = Json.map(item);
            parameters.add(new Slot((String) slot.get("key"), (String) slot.get("name"),
                    (String) slot.get("type"), Json.map(slot.get("shape"))));
        }
    }

    public boolean is(String wanted) {
        return role.equals(wanted);
    }

    /** Returns the key of the class that holds a method or a field, and otherwise its own. */
    public String ownerKey() {
        return key.split("\\.")[0];
    }

    /** Returns the spec's name for a method or a field, without its class. */
    public String memberKey() {
        return key.substring(key.indexOf('.') + 1);
    }

    public boolean isMain() {
        return name.equals("main") && parameters.isEmpty();
    }

    /** The spec's own spelling is as good as the handout's, but `java` starts a program only at `main`. */
    public boolean answersTo(CharSequence spelling) {
        if (isMain()) {
            return name.contentEquals(spelling);
        }
        return Names.alike(name, spelling.toString()) || Names.alike(key, spelling.toString());
    }

    /** Returns how many arguments a call must give. */
    public int fewest() {
        return parameters.size() - defaults.size();
    }

    /** Returns the first parameters as a method's header declares them, with their brackets. */
    public String parameterList(int count) {
        return parameters.stream().limit(count).map(slot -> slot.type() + " " + slot.name())
                .collect(Collectors.joining(", ", "(", ")"));
    }

    public String parameterList() {
        return parameterList(parameters.size());
    }

    /** Returns the erased types that the handout gives the parameters. */
    public List<String> parameterTypes() {
        List<String> types = new ArrayList<>();
        for (Slot parameter : parameters) {
            types.add(Names.erased(parameter.type()));
        }
        return isMain() ? List.of("String[]") : types;
    }
}
