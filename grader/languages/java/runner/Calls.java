package marksheet_java.runner;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import marksheet_java.common.Declaration;

/** Choose among the student's overloads, and call one. One of these serves one loader. */
final class Calls {
    private final Stage stage;
    private final Map<String, List<Executable>> overloads = new HashMap<>();
    private final Map<Class<?>, Object> instances = new HashMap<>();

    /** What the student's code threw. */
    static final class Thrown extends RuntimeException {
        private static final long serialVersionUID = 1;

        Thrown(Throwable cause) {
            super(null, cause, false, false);
        }
    }

    /** An overload, with arguments of its types. */
    record Choice(Executable callable, List<Object> args) {
    }

    /** A call that has been made. */
    record Made(Choice choice, Object value) {
    }

    Calls(Stage stage) {
        this.stage = stage;
    }

    Made call(String key, List<Object> data) {
        Declaration declared = stage.declared(key);
        Choice choice = choose(overloadsOf(declared), declared, data, new ToJava(stage));
        return new Made(choice, invoke(choice.callable(), null, choice.args()));
    }

    /** Those most like the handout's come first. */
    List<Executable> overloadsOf(Declaration declared) {
        List<Executable> found = overloads.get(declared.key);
        if (found == null) {
            Class<?> home = stage.classOf(declared);
            found = declared.is("class") ? Types.constructors(home)
                    : Types.methodsNamed(home, declared.name, declared.key);
            if (found.isEmpty()) {
                throw stage.program.absence(declared);
            }
            sortByLikeness(found, declared);
            overloads.put(declared.key, found);
        }
        return found;
    }

    static void sortByLikeness(List<Executable> callables, Declaration declared) {
        if (callables.size() > 1) {
            callables.sort(Comparator.comparingInt(each -> unlikeness(each, declared.parameterTypes())));
        }
    }

    private static int unlikeness(Executable callable, List<String> wanted) {
        List<Type> own = Types.parameters(callable);
        int differences = 0;
        for (int at = 0; at < Math.min(own.size(), wanted.size()); at++) {
            differences += Types.raw(own.get(at)).getSimpleName().equals(wanted.get(at)) ? 0 : 1;
        }
        return differences;
    }

    /** `declared` is null for a method that the handout does not name. */
    Choice choose(List<Executable> candidates, Declaration declared, List<Object> data, ToJava converter) {
        Stop misfit = null;
        for (List<Object> given : argumentLists(declared, data)) {
            for (Executable each : candidates) {
                List<Type> types = Types.parameters(each);
                List<Object> packed = each.isVarArgs() ? packed(given, types.size()) : given;
                if (packed.size() != types.size()) {
                    continue;
                }
                try {
                    List<Object> args = new ArrayList<>();
                    for (Type type : types) {
                        args.add(converter.convert(packed.get(args.size()), type));
                    }
                    return new Choice(each, args);
                } catch (Stop stop) {
                    if (!stop.is("signature")) {
                        throw stop;
                    }
                    misfit = misfit == null ? stop : misfit;
                }
            }
        }
        throw misfit != null ? misfit : wrongArity(candidates.get(0), declared, data.size());
    }

    /** Java has no default arguments, so a shorter overload is tried, and then the defaults are passed. */
    private List<List<Object>> argumentLists(Declaration declared, List<Object> data) {
        List<Object> whole = new ArrayList<>(data);
        if (declared != null && declared.isMain()) {
            whole.add(Node.of("list", new ArrayList<>(stage.argv)));
            return List.of(whole, data);
        }
        boolean isAskedFor = declared == null || declared.is("class") && data.size() == declared.fewest();
        while (!isAskedFor && whole.size() < declared.parameters.size()) {
            whole.add(Records.defaultAt(declared, whole.size()));
        }
        return whole.size() == data.size() ? List.of(data) : List.of(data, whole);
    }

    private static List<Object> packed(List<Object> data, int count) {
        if (data.size() < count - 1 || data.size() == count && data.get(count - 1) instanceof Node) {
            return data;
        }
        List<Object> packed = new ArrayList<>(data.subList(0, count - 1));
        packed.add(Node.of("list", new ArrayList<>(data.subList(count - 1, data.size()))));
        return packed;
    }

    private Stop wrongArity(Executable any, Declaration declared, int count) {
        if (declared != null && stage.program.absence(declared).is("syntax")) {
            return stage.program.absence(declared);
        }
        String name = any instanceof Method ? any.getName() : any.getDeclaringClass().getSimpleName();
        String message = "there is no " + (any instanceof Method ? "method " : "constructor ") + name + " that takes "
                + count + (count == 1 ? " argument" : " arguments");
        return Stop.of("signature", message, "NoSuchMethodError", "TypeError");
    }

    /** With no `target`, a method that is not static is called on one object that is kept for the case. */
    Object invoke(Executable callable, Object target, List<Object> args) {
        Class<?> home = callable.getDeclaringClass();
        try {
            if (callable instanceof Method) {
                Object self = target != null || Types.isStatic(callable) ? target : instanceOf(home);
                return ((Method) callable).invoke(self, args.toArray());
            }
            List<Object> all = new ArrayList<>(args);
            if (Types.isInner(home)) {
                all.add(0, instanceOf(home.getEnclosingClass()));
            }
            return ((Constructor<?>) callable).newInstance(all.toArray());
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof Stop) {
                throw (Stop) thrown.getCause();
            }
            throw new Thrown(thrown.getCause());
        } catch (ReflectiveOperationException | IllegalArgumentException refused) {
            throw Stop.of("exception", home.getSimpleName() + " is abstract", "InstantiationException", "TypeError");
        }
    }

    Object instanceOf(Class<?> type) {
        if (!instances.containsKey(type)) {
            Object made = null;
            for (Executable each : Types.constructors(type)) {
                made = Types.parameters(each).isEmpty() ? invoke(each, null, List.of()) : made;
            }
            instances.put(type, made == null ? Records.allocate(type) : made);
        }
        return instances.get(type);
    }

    void forgetInstances() {
        instances.clear();
    }
}
