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

/** Choose among the student's overloads, and call one. Each Loader has its own instance. */
final class Calls {
    private final CaseEnvironment env;
    private final Map<String, List<Executable>> overloads = new HashMap<>();
    private final Map<Class<?>, Object> instances = new HashMap<>();
    private boolean isAllocating;
    private boolean hasSkippedConstructor;

    /** This wraps an exception that the student's code threw. */
    static final class Thrown extends RuntimeException {
        private static final long serialVersionUID = 1;

        Thrown(Throwable cause) {
            super(null, cause, false, false);
        }
    }

    /** A Choice is an overload, with the arguments converted to its types. */
    record Choice(Executable callable, List<Object> args) {
    }

    Calls(CaseEnvironment env) {
        this.env = env;
    }

    /** Makes an argument that the protocol gives as a `Call`. */
    Object make(Node call) {
        if (!call.name.equals("<after calls>")) {
            return call(call.name, call.items);
        }
        Node constructor = (Node) call.items.get(0);
        Object made = make(constructor);
        for (Object step : call.items.subList(1, call.items.size())) {
            List<Object> parts = ((Node) step).items;
            Declaration method = env.declared(constructor.name + "." + parts.get(0));
            Choice choice = chooseMethod(method, made, parts.subList(1, parts.size()));
            invoke(choice.callable(), made, choice.args());
        }
        return made;
    }

    /** Returns the object's own overload of one of the handout's methods. */
    Choice chooseMethod(Declaration method, Object instance, List<Object> data) {
        List<Executable> candidates = Overrides.methodsOf(instance.getClass(), method);
        if (candidates.isEmpty()) {
            throw env.program.whyAbsent(method);
        }
        sortBySimilarity(candidates, method);
        return choose(candidates, method, data, new ToJava(env));
    }

    Object call(String key, List<Object> data) {
        Declaration declared = env.declared(key);
        Choice choice = choose(overloadsOf(declared), declared, data, new ToJava(env));
        return invoke(choice.callable(), null, choice.args());
    }

    /** Returns a function's overloads or a class's constructors. Those most like the handout's come first. */
    List<Executable> overloadsOf(Declaration declared) {
        List<Executable> found = overloads.get(declared.key);
        if (found == null) {
            Class<?> home = env.classOf(declared);
            found = declared.is("class") ? Types.constructors(home)
                    : Types.methodsNamed(home, declared.name, declared.key);
            if (found.isEmpty()) {
                throw env.program.whyAbsent(declared);
            }
            sortBySimilarity(found, declared);
            overloads.put(declared.key, found);
        }
        return found;
    }

    static void sortBySimilarity(List<Executable> callables, Declaration declared) {
        if (callables.size() > 1) {
            callables.sort(Comparator.comparingInt(callable -> countDifferences(callable, declared.parameterTypes())));
        }
    }

    private static int countDifferences(Executable callable, List<String> wanted) {
        List<Type> own = Types.parameters(callable);
        int differences = 0;
        for (int at = 0; at < Math.min(own.size(), wanted.size()); at++) {
            if (!Types.raw(own.get(at)).getSimpleName().equals(wanted.get(at))) {
                differences++;
            }
        }
        return differences;
    }

    /** Returns the first candidate that the data fits. `declared` is null if the handout does not name the method. */
    Choice choose(List<Executable> candidates, Declaration declared, List<Object> data, ToJava converter) {
        Abort firstMismatch = null;
        for (List<Object> given : argumentLists(declared, data)) {
            for (Executable candidate : candidates) {
                List<Type> types = Types.parameters(candidate);
                List<Object> packed = candidate.isVarArgs() ? withVarArgsPacked(given, types.size()) : given;
                if (packed.size() != types.size()) {
                    continue;
                }
                try {
                    List<Object> args = new ArrayList<>();
                    for (Type type : types) {
                        args.add(converter.convert(packed.get(args.size()), type));
                    }
                    return new Choice(candidate, args);
                } catch (Abort abort) {
                    if (!abort.is("signature")) {
                        throw abort;
                    }
                    if (firstMismatch == null) {
                        firstMismatch = abort;
                    }
                }
            }
        }
        throw firstMismatch != null ? firstMismatch : wrongArity(candidates.get(0), declared, data.size());
    }

    /** Java has no default arguments, so a shorter overload is tried, and then the defaults are passed. */
    private List<List<Object>> argumentLists(Declaration declared, List<Object> data) {
        List<Object> whole = new ArrayList<>(data);
        if (declared != null && declared.isMain()) {
            whole.add(Node.of("list", new ArrayList<>(env.argv)));
            return List.of(whole, data);
        }
        boolean omitsDefaults = declared == null || declared.is("class") && data.size() == declared.fewest();
        while (!omitsDefaults && whole.size() < declared.parameters.size()) {
            whole.add(Records.defaultAt(declared, whole.size()));
        }
        return whole.size() == data.size() ? List.of(data) : List.of(data, whole);
    }

    private static List<Object> withVarArgsPacked(List<Object> data, int count) {
        if (data.size() < count - 1 || data.size() == count && data.get(count - 1) instanceof Node) {
            return data;
        }
        List<Object> packed = new ArrayList<>(data.subList(0, count - 1));
        packed.add(Node.of("list", new ArrayList<>(data.subList(count - 1, data.size()))));
        return packed;
    }

    private Abort wrongArity(Executable callable, Declaration declared, int count) {
        if (declared != null && env.program.whyAbsent(declared).is("syntax")) {
            return env.program.whyAbsent(declared);
        }
        String name = callable instanceof Method ? callable.getName() : callable.getDeclaringClass().getSimpleName();
        String message = "there is no " + (callable instanceof Method ? "method " : "constructor ") + name
                + " that takes " + count + (count == 1 ? " argument" : " arguments");
        return Abort.of("signature", message, "NoSuchMethodError", "TypeError");
    }

    /** With no `target`, a method that is not static is called on one object that is kept for the case. */
    Object invoke(Executable callable, Object target, List<Object> args) {
        Class<?> home = callable.getDeclaringClass();
        // A scenario may call a function twice, which the student cannot know.
        boolean wasClosable = env.console.input.reopen(!Faults.isScenario(callable.getName()));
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
            if (thrown.getCause() instanceof Abort) {
                throw (Abort) thrown.getCause();
            }
            throw new Thrown(thrown.getCause());
        } catch (ReflectiveOperationException | IllegalArgumentException refused) {
            throw Abort.of("exception", home.getSimpleName() + " is abstract", "InstantiationException", "TypeError");
        } finally {
            env.console.input.reopen(wasClosable);
        }
    }

    /** Returns the one object of a class that is kept for the case, and makes it if there is none yet. */
    Object instanceOf(Class<?> type) {
        if (!instances.containsKey(type)) {
            Object made = null;
            for (Executable constructor : Types.constructors(type)) {
                if (Types.parameters(constructor).isEmpty()) {
                    made = invoke(constructor, null, List.of());
                }
            }
            instances.put(type, made == null ? Records.allocate(type) : made);
        }
        return instances.get(type);
    }

    /** Does what Python's `__new__` does. If a constructor does not compile, the fields are still initialised. */
    Object allocate(Class<?> type) {
        if (env.program.errors.isEmpty()) {
            return Records.allocate(type);
        }
        Executable constructor = Types.constructors(type).get(0);
        List<Object> zeros = Types.parameters(constructor).stream().map(Types::raw).map(Types::zero).toList();
        isAllocating = true;
        hasSkippedConstructor = false;
        try {
            Object made = invoke(constructor, null, zeros);
            return hasSkippedConstructor ? made : Records.allocate(type);
        } catch (Thrown | Abort failure) {
            env.pendingAbort = null;
            return Records.allocate(type);
        } finally {
            isAllocating = false;
        }
    }

    boolean skipsConstructor() {
        hasSkippedConstructor = true;
        return isAllocating;
    }

    void forgetInstances() {
        instances.clear();
    }
}
