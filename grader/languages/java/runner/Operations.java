package marksheet_java.runner;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import marksheet_java.common.Declaration;
import marksheet_java.common.Json;

/** Do what the other side of a connection asks of a lent object. It sees the program as a Python module. */
final class Operations {
    static final Object MODULE = new Object();
    /** Each comparison holds if what `compareTo` gives has one of these signs. */
    private static final Map<String, Set<Integer>> ORDERINGS = Map.of(
            "__lt__", Set.of(-1), "__le__", Set.of(-1, 0), "__gt__", Set.of(1), "__ge__", Set.of(0, 1));

    private final CaseEnvironment env;
    private final Side side;

    /** These are overloads, with the object that they are called on and the handout's declaration, if any. */
    record Bound(String name, List<Executable> overloads, Object target, Declaration declared) {
    }

    /** This makes an object without running a constructor. */
    private record Allocator(Class<?> type) {
    }

    Operations(CaseEnvironment env, Side side) {
        this.env = env;
        this.side = side;
    }

    /** Returns the name by which the other side knows what sort of object this is. */
    static String nameOf(Object value) {
        return kindOf(value).equals("object") ? value.getClass().getSimpleName() : kindOf(value);
    }

    /** Returns the result as data. The first argument is the object to use, and the last have the keywords. */
    Object perform(String operation, List<Object> args, List<String> keywords) {
        Object target = !args.isEmpty() && args.get(0) instanceof Node node ? side.lent(node.handle) : null;
        if (target == null) {
            throw Abort.typeMismatch("Java has lent no such object");
        }
        List<Object> data = args.subList(1, args.size());
        return switch (operation) {
            case "get" -> get(target, (String) data.get(0), data.size() > 1);
            case "set", "assign" -> set(target, (String) data.get(0), data.get(1));
            case "call" -> call(target, inDeclaredOrder(target, data, keywords));
            case "special" -> special(target, (String) data.get(1), data.subList(2, data.size()));
            case "dir" -> asData(new ArrayList<>(membersOf(target)), Map.of());
            case "describe" -> describe(target);
            default -> throw Abort.typeMismatch("Java has no such operation");
        };
    }

    private Object special(Object target, String name, List<Object> data) {
        if (name.equals("__iter__") && target instanceof Iterator && !(target instanceof Iterable)) {
            return side.lend(target);
        }
        if (!ORDERINGS.containsKey(name)) {
            return call(ofObject(target, name, true), data);
        }
        Object order = call(method(target.getClass(), target, "compareTo"), data);
        return order instanceof Number number ? ORDERINGS.get(name).contains(Long.signum(number.longValue())) : order;
    }

    private Object get(Object owner, String name, boolean isCalled) {
        Object value = owner == MODULE ? ofModule(name)
                : owner instanceof Class ? ofClass((Class<?>) owner, name) : ofObject(owner, name, isCalled);
        return asData(value, Map.of());
    }

    private Object set(Object owner, String name, Object data) {
        if (owner == MODULE && env.program.handout.find(name) != null) {
            env.variables.set(env.declared(name), data, side.toJava());
            return null;
        }
        Field field = Types.field(owner == MODULE ? holder() : classOf(owner), name);
        if (field == null) {
            throw Abort.missing(name);
        }
        Types.write(field, owner, side.toJava().convert(data, field.getGenericType()));
        return null;
    }

    /** Java has no keyword arguments, so they are put where the handout has the parameters of those names. */
    private List<Object> inDeclaredOrder(Object callee, List<Object> data, List<String> keywords) {
        Declaration declared = callee instanceof Bound bound ? bound.declared()
                : callee instanceof Class<?> type ? env.program.handout.find(type.getSimpleName()) : null;
        if (declared == null || keywords.isEmpty()) {
            return data;
        }
        int positional = data.size() - keywords.size();
        List<Object> ordered = new ArrayList<>(data.subList(0, positional));
        for (int at = positional, left = keywords.size(); left > 0 && at < declared.parameters.size(); at++) {
            int given = keywords.indexOf(declared.parameters.get(at).key());
            if (given >= 0) {
                left--;
            }
            ordered.add(given >= 0 ? data.get(positional + given) : Records.defaultAt(declared, at));
        }
        return ordered;
    }

    private Object call(Object target, List<Object> data) {
        Object callee = target;
        if (callee instanceof Allocator) {
            return asData(env.calls.allocate(((Allocator) callee).type()), Map.of());
        }
        if (callee instanceof Class) {
            callee = new Bound("", Types.constructors((Class<?>) callee), null, null);
        }
        if (!(callee instanceof Bound) || ((Bound) callee).overloads().isEmpty()) {
            throw Abort.typeMismatch("this cannot be called");
        }
        Bound bound = (Bound) callee;
        Calls.Choice choice = env.calls.choose(bound.overloads(), bound.declared(), data, side.toJava());
        Object value = env.calls.invoke(choice.callable(), bound.target(), choice.args());
        env.throwIfAborted();
        return asData(value, bound.declared() == null ? Map.of() : bound.declared().shape);
    }

    /** Returns an object's kind, members and bases, for checks that must not assume its names. */
    private Object describe(Object value) {
        Class<?> type = classOf(value);
        List<Class<?>> bases = Types.lineage(type);
        bases.remove(value);
        List<Executable> overloads = value instanceof Bound ? ((Bound) value).overloads()
                : value instanceof Class ? Types.constructors(type) : List.of();
        Integer required = null;
        for (Executable overload : overloads) {
            int count = Types.parameters(overload).size();
            if (overload.isVarArgs()) {
                count--;
            }
            required = required == null ? count : Math.min(required, count);
        }
        String name = value instanceof Bound ? ((Bound) value).name() : type.getSimpleName();
        return asData(Json.of("kind", kindOf(value), "name", name, "members", new ArrayList<>(membersOf(value)),
                "bases", bases, "required", required), Map.of());
    }

    private Set<String> membersOf(Object value) {
        Set<String> names = new TreeSet<>(value == MODULE ? classes().keySet() : Set.of());
        Class<?> type = value == MODULE ? holder() : classOf(value);
        List<Member> members = new ArrayList<>(Types.methods(type));
        members.addAll(Types.fields(type));
        for (Member member : members) {
            boolean isShown = value == MODULE ? Types.isStatic(member) : !member.getName().equals("main");
            if (isShown && !Modifier.isPrivate(member.getModifiers())) {
                names.add(member.getName());
            }
        }
        return names;
    }

    private Object ofModule(String name) {
        Declaration declared = env.program.handout.find(name);
        if (declared == null) {
            String type = classes().get(name);
            return type != null ? env.loader().named(type) : ofClass(holder(), name);
        }
        if (declared.is("function")) {
            return new Bound(declared.name, env.calls.overloadsOf(declared), null, declared);
        }
        if (declared.is("class")) {
            return env.classOf(declared);
        }
        return declared.is("answer") ? Hook.answers.valueOf(declared) : env.variables.get(declared);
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

    private Object ofObject(Object owner, String name, boolean isCalled) {
        Field field = Types.field(owner.getClass(), name);
        boolean isMethod = !Overrides.methodsOf(owner.getClass(), name).isEmpty();
        // A private field `life` may have an accessor `life()`, and a method `sprint()` a counter `sprint`.
        boolean isField = field != null && (!isMethod
                || !isCalled && isAccessor(owner.getClass(), field) && declaredMethod(owner.getClass(), name) == null);
        if (name.startsWith("__") || isMethod && !isField) {
            return method(owner.getClass(), owner, name);
        }
        return Attributes.read(env, owner, name, name);
    }

    private static boolean isAccessor(Class<?> type, Field field) {
        for (Executable method : Types.methodsNamed(type, field.getName())) {
            if (method.getParameterCount() == 0 && ((Method) method).getReturnType() == field.getType()) {
                return true;
            }
        }
        return false;
    }

    private Bound method(Class<?> type, Object target, String name) {
        Declaration declared = declaredMethod(type, name);
        List<Executable> overloads = name.startsWith("__") ? Overrides.special(type, name, declared)
                : Overrides.methodsOf(type, name);
        if (overloads.isEmpty()) {
            throw Abort.missing(name);
        }
        return new Bound(overloads.get(0).getName(), overloads, target, declared);
    }

    /** Returns null unless the handout lists a method of this name for the class, or for one that it extends. */
    private Declaration declaredMethod(Class<?> type, String name) {
        for (Class<?> base : Types.lineage(type)) {
            Declaration declared = env.program.handout.find(base.getSimpleName() + "." + name);
            if (declared != null && declared.is("method")) {
                return declared;
            }
        }
        return null;
    }

    /** Returns each class's full name by its simple name. Anonymous and local classes are left out. */
    private Map<String, String> classes() {
        Map<String, String> found = new TreeMap<>();
        for (String name : env.program.sourceFiles.keySet()) {
            String simple = name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
            if (!simple.isEmpty() && !Character.isDigit(simple.charAt(0))) {
                found.putIfAbsent(simple, name);
            }
        }
        return found;
    }

    /** Returns the class that holds the handout's functions and variables. */
    private Class<?> holder() {
        for (Declaration declared : env.program.handout.declarations) {
            if (!declared.is("class") && env.program.home(declared) != null) {
                return env.classOf(declared);
            }
        }
        String named = classes().get(env.program.handout.holder);
        return named == null ? Object.class : env.loader().named(named);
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

    private Object asData(Object value, Map<String, Object> shape) {
        return side.toData().convert(value, shape);
    }
}
