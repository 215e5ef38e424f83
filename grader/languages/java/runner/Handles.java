package marksheet_java.runner;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import marksheet_java.common.Declaration;
import marksheet_java.common.Json;

/** The student's code as a course's checks see it: a module of classes and functions, whose objects stay here. */
final class Handles {
    private static final Object MODULE = new Object();

    private final Stage stage;
    private final List<Object> held = new ArrayList<>();
    private final Map<Object, Integer> numbers = new IdentityHashMap<>();

    /** Overloads, with the object that they are called on and the handout's declaration, if any. */
    private record Bound(String name, List<Executable> overloads, Object target, Declaration declared) {
    }

    /** Makes an object without running a constructor. */
    private record Allocator(Class<?> type) {
    }

    Handles(Stage stage) {
        this.stage = stage;
    }

    void release() {
        held.clear();
        numbers.clear();
    }

    Object held(int number) {
        return held.get(number);
    }

    Node hold(Object value) {
        if (numbers.putIfAbsent(value, held.size()) == null) {
            held.add(value);
        }
        String kind = kindOf(value);
        return Node.opaque(kind.equals("object") ? value.getClass().getSimpleName() : kind, numbers.get(value));
    }

    Object module() {
        return Wire.encode(hold(MODULE));
    }

    void operate(Map<String, Object> request, Map<String, Object> reply) {
        List<Object> data = Wire.decodeAll(request.get("args"));
        Object target = held(Json.whole(((Node) data.remove(0)).handle));
        data.addAll(Wire.decodeAll(new ArrayList<>(Json.map(request.get("kwargs")).values())));
        switch ((String) request.get("operation")) {
            case "get" -> reply.put("value", get(target, (String) data.get(0)));
            case "set" -> set(target, (String) data.get(0), data.get(1));
            case "call" -> call(target, data, reply);
            case "special" -> call(ofObject(target, (String) data.get(1)), data.subList(2, data.size()), reply);
            case "dir" -> reply.put("value", encoded(new ArrayList<>(membersOf(target)), Map.of()));
            case "describe" -> reply.put("value", describe(target));
            default -> throw Stop.misfit("Java has no such operation");
        }
    }

    private Object get(Object owner, String name) {
        Object value = owner == MODULE ? ofModule(name)
                : owner instanceof Class ? ofClass((Class<?>) owner, name) : ofObject(owner, name);
        return encoded(value, Map.of());
    }

    private void set(Object owner, String name, Object data) {
        if (owner == MODULE && stage.program.handout.find(name) != null) {
            stage.variables.set(stage.declared(name), data, new ToJava(stage));
            return;
        }
        Field field = Types.field(owner == MODULE ? holder() : classOf(owner), name);
        if (field == null) {
            throw Stop.missing(name);
        }
        Types.write(field, owner, new ToJava(stage).convert(data, field.getGenericType()));
    }

    private void call(Object target, List<Object> data, Map<String, Object> reply) {
        Object callee = target;
        if (callee instanceof Allocator) {
            reply.put("value", encoded(Records.allocate(((Allocator) callee).type()), Map.of()));
            return;
        }
        if (callee instanceof Class) {
            callee = new Bound("", Types.constructors((Class<?>) callee), null, null);
        }
        if (!(callee instanceof Bound) || ((Bound) callee).overloads().isEmpty()) {
            throw Stop.misfit("this cannot be called");
        }
        Bound bound = (Bound) callee;
        Calls.Choice choice = stage.calls.choose(bound.overloads(), bound.declared(), data, new ToJava(stage));
        Object value = stage.calls.invoke(choice.callable(), bound.target(), choice.args());
        stage.raiseIfStopped();
        reply.put("value", encoded(value, bound.declared() == null ? Map.of() : bound.declared().shape));
        List<Object> after = new ArrayList<>();
        for (Object each : choice.args().subList(0, Math.min(data.size(), choice.args().size()))) {
            after.add(encoded(each, Map.of()));
        }
        reply.put("args", after);
    }

    /** The shape of an object, for checks that must not assume its names. */
    private Object describe(Object value) {
        Class<?> type = classOf(value);
        List<Class<?>> bases = Types.lineage(type);
        bases.remove(value);
        List<Executable> overloads = value instanceof Bound ? ((Bound) value).overloads()
                : value instanceof Class ? Types.constructors(type) : List.of();
        Integer required = null;
        for (Executable each : overloads) {
            int count = Types.parameters(each).size() - (each.isVarArgs() ? 1 : 0);
            required = required == null ? count : Math.min(required, count);
        }
        String name = value instanceof Bound ? ((Bound) value).name() : type.getSimpleName();
        return encoded(Json.of("kind", kindOf(value), "name", name, "members", new ArrayList<>(membersOf(value)),
                "bases", bases, "required", required), Map.of());
    }

    private Set<String> membersOf(Object value) {
        Set<String> names = new TreeSet<>(value == MODULE ? classes().keySet() : Set.of());
        Class<?> type = value == MODULE ? holder() : classOf(value);
        List<java.lang.reflect.Member> members = new ArrayList<>(Types.methods(type));
        members.addAll(Types.fields(type));
        for (java.lang.reflect.Member each : members) {
            boolean isShown = value == MODULE ? Types.isStatic(each) : !each.getName().equals("main");
            if (isShown && !Modifier.isPrivate(each.getModifiers())) {
                names.add(each.getName());
            }
        }
        return names;
    }

    private Object ofModule(String name) {
        Declaration declared = stage.program.handout.find(name);
        if (declared == null) {
            String type = classes().get(name);
            return type != null ? stage.loader().named(type) : ofClass(holder(), name);
        }
        if (declared.is("function")) {
            return new Bound(declared.name, stage.calls.overloadsOf(declared), null, declared);
        }
        if (declared.is("class")) {
            return stage.classOf(declared);
        }
        return declared.is("answer") ? Hook.answers.valueOf(declared) : stage.variables.get(declared);
    }

    private Object ofClass(Class<?> type, String name) {
        if (name.equals("__name__") || name.equals("__new__")) {
            return name.equals("__name__") ? type.getSimpleName() : new Allocator(type);
        }
        if (name.equals("__abstractmethods__")) {
            return Modifier.isAbstract(type.getModifiers()) ? Set.of(type.getSimpleName()) : Set.of();
        }
        Field field = name.startsWith("__") ? null : Types.field(type, name);
        return field != null && Types.isStatic(field) ? Types.read(field, null) : method(type, null, name);
    }

    private Object ofObject(Object owner, String name) {
        Field field = Types.field(owner.getClass(), name);
        boolean isMethod = !Overrides.methodsOf(owner.getClass(), name).isEmpty();
        // A private field `life` may have an accessor `life()`, and a method `sprint()` a counter `sprint`.
        boolean isField = field != null && (!isMethod || isAccessor(owner.getClass(), field));
        if (name.startsWith("__") || isMethod && !isField) {
            return method(owner.getClass(), owner, name);
        }
        return attribute(owner, name, name);
    }

    private static boolean isAccessor(Class<?> type, Field field) {
        for (Executable each : Types.methodsNamed(type, field.getName())) {
            if (each.getParameterCount() == 0 && ((Method) each).getReturnType() == field.getType()) {
                return true;
            }
        }
        return false;
    }

    private Bound method(Class<?> type, Object target, String name) {
        List<Executable> overloads = name.startsWith("__") ? Overrides.special(type, name)
                : Overrides.methodsOf(type, name);
        if (overloads.isEmpty()) {
            throw Stop.missing(name);
        }
        return new Bound(overloads.get(0).getName(), overloads, target, null);
    }


    /** A field of any visibility, or else what its getter gives. */
    Object attribute(Object owner, String name, String specName) {
        Field field = Types.field(owner.getClass(), name, specName);
        if (field != null) {
            return Types.read(field, owner);
        }
        for (Executable each : Types.methodsNamed(owner.getClass(), "get_" + name, "is_" + name, name)) {
            if (each.getParameterCount() == 0) {
                return stage.calls.invoke(each, owner, List.of());
            }
        }
        throw Stop.missing(name);
    }

    /** By simple name. Those without one, and those declared inside a method, are left out. */
    private Map<String, String> classes() {
        Map<String, String> found = new TreeMap<>();
        for (String name : stage.program.sourceFiles.keySet()) {
            String simple = name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
            if (!simple.isEmpty() && !Character.isDigit(simple.charAt(0))) {
                found.putIfAbsent(simple, name);
            }
        }
        return found;
    }

    private Class<?> holder() {
        for (Declaration each : stage.program.handout.declarations) {
            if (!each.is("class") && stage.program.home(each) != null) {
                return stage.classOf(each);
            }
        }
        String named = classes().get(stage.program.handout.holder);
        return named == null ? Object.class : stage.loader().named(named);
    }

    private static Class<?> classOf(Object value) {
        return value instanceof Class ? (Class<?>) value : value.getClass();
    }

    private static String kindOf(Object value) {
        if (value instanceof Bound || value instanceof Allocator) {
            return "function";
        }
        return value == MODULE ? "module" : value instanceof Class ? "class" : "object";
    }

    private Object encoded(Object value, Map<String, Object> shape) {
        return ToData.withHandles(stage).encoded(value, shape);
    }
}
