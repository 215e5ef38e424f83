package marksheet_java.runner;

import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import marksheet_java.common.Declaration;

/**
 * Find an object's methods by name. Letter case and underscores do not matter, except in a method that Java itself
 * calls: `tostring` overrides nothing, and neither does `equals(Point other)`.
 */
final class Overrides {
    private static final Map<String, String> SPECIAL = Map.of("__str__", "toString", "__repr__", "toString",
            "__len__", "size", "__getitem__", "get", "__contains__", "contains", "__eq__", "equals",
            "__hash__", "hashCode", "__iter__", "iterator", "__cmp__", "compareTo");
    /** These belong to interfaces, which a class with a misspelt method cannot have implemented. */
    private static final Set<String> CALLED_BY_JAVA = Set.of("compareTo", "iterator", "clone");

    private Overrides() {
    }

    /** Returns the overloads of a method of the handout. Object's own `toString` does not count. */
    static List<Executable> methodsOf(Class<?> type, Declaration declared) {
        List<Executable> found = methodsOf(type, declared.name, declared.memberKey());
        if (declared.name.equals("equals") && declared.parameterTypes().equals(List.of("Object"))) {
            found.removeIf(Overrides::isOverloadedEquals);
        }
        found.removeIf(method -> method.getDeclaringClass() == Object.class && method.getName().equals("toString"));
        return found;
    }

    /**
     * Returns the methods that a check reaches by one of Python's special names, as in `a == b` or a loop. `declared`
     * is null unless the handout lists the method, and so gives its name in Java.
     */
    static List<Executable> special(Class<?> type, String name, Declaration declared) {
        String javaName = declared == null ? SPECIAL.get(name) : declared.name;
        if (javaName == null || name.equals("__iter__") && !Iterable.class.isAssignableFrom(type)) {
            return List.of();
        }
        List<Executable> found = methodsOf(type, javaName);
        found.removeIf(Overrides::isOverloadedEquals);
        return found;
    }

    /** Returns the methods of these names, even those inherited from the JDK. The first spelling is Java's. */
    static List<Executable> methodsOf(Class<?> type, String... spellings) {
        List<Executable> found = Types.methodsNamed(type, spellings);
        found.removeIf(Overrides::isIdleStub);
        List<Method> inherited = new ArrayList<>();
        for (Method method : type.getMethods()) {
            if (method.getName().equals(spellings[0]) && !Types.isOwn(method.getDeclaringClass())) {
                callableForm(method).ifPresent(inherited::add);
            }
        }
        if (!inherited.isEmpty() || CALLED_BY_JAVA.contains(spellings[0])) {
            found.removeIf(method -> !Arrays.asList(spellings).contains(method.getName()));
        }
        inherited.sort((one, other) -> one.toString().compareTo(other.toString()));
        found.addAll(inherited);
        return found;
    }

    /** A hidden class of the JDK, such as a list's iterator, can be called only through its interface. */
    private static Optional<Method> callableForm(Method method) {
        Stream<Method> inInterfaces = Arrays.stream(method.getDeclaringClass().getInterfaces())
                .flatMap(base -> Arrays.stream(base.getMethods()))
                .filter(other -> other.getName().equals(method.getName())
                        && Arrays.equals(other.getParameterTypes(), method.getParameterTypes()));
        return Stream.concat(Stream.of(method), inInterfaces).filter(Method::trySetAccessible).findFirst();
    }

    /** A method that the compiler's ClassStubs has added counts only while its class is stood in for. */
    private static boolean isIdleStub(Executable method) {
        Deprecated mark = method.getAnnotation(Deprecated.class);
        return mark != null && mark.since().startsWith("marksheet ")
                && !Hook.env.plan.standIns.contains(mark.since().substring("marksheet ".length()));
    }

    private static boolean isOverloadedEquals(Executable method) {
        return method.getName().equals("equals")
                && !Arrays.equals(method.getParameterTypes(), new Class<?>[] {Object.class});
    }
}
