package marksheet_java.compiler;

import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;
import marksheet_java.common.Libraries;
import marksheet_java.common.Names;

/** Match the handout's names to the student's declarations, whatever their file, package or nesting. */
final class Binder {
    private static final Pattern CLASS_NAME = Pattern.compile("(?<![\\w$.])[A-Z]\\w*");
    private static final List<String> LIBRARIES = List.of("java.util.", "java.util.function.", "java.util.stream.");

    final Handout handout;
    final List<Owner> owners;
    /** These classes have a `main`. The likeliest comes first. */
    final List<Owner> mains = new ArrayList<>();
    private final Map<Owner, Integer> scores = new IdentityHashMap<>();
    private final Map<Declaration, Owner> homes = new IdentityHashMap<>();

    /** `entry` says which `main` to take. */
    Binder(Handout handout, Collection<Unit> units, int entry) {
        this.handout = handout;
        owners = Owner.allIn(units);
        Declaration main = handout.find("main");
        for (Owner owner : owners) {
            scores.put(owner, score(owner));
            if (main != null && (likeliest(owner, main, 1) != null || likeliest(owner, main, 0) != null)) {
                mains.add(owner);
            }
        }
        mains.sort(Comparator.comparingInt(owner -> -(main.isAsked ? scores.get(owner) : 0) - mentions(owner, main)));
        for (Declaration declared : handout.declarations) {
            boolean isMember = declared.is("method") || declared.is("field");
            if (declared.isMain()) {
                homes.put(declared, entry < mains.size() ? mains.get(entry) : null);
            } else if (!isMember) {
                homes.put(declared, best(declared));
            }
        }
    }

    /** Returns the class that holds a name of the handout, or null if none does. */
    Owner home(Declaration declared) {
        return homes.get(declared);
    }

    /**
     * Rewrites the names of classes in the spec's code, which is to go in one of the student's classes. An import would
     * do the same, but would also mend a file that lacks it.
     */
    String qualified(String code, Owner home) {
        return withClassNames(code, name -> classNamed(name, home));
    }

    /** Does the same for a stub, which must fit its callers: they may take a name such as Queue from a course's jar. */
    String qualifiedStub(String code, Owner home) {
        return withClassNames(code, name -> isFromJar(name, home.unit) ? name : classNamed(name, home));
    }

    private static boolean isFromJar(String name, Unit unit) {
        Stream<String> imported = unit.tree.getImports().stream()
                .map(line -> line.getQualifiedIdentifier().toString().replace("*", name))
                .filter(path -> path.endsWith("." + name));
        return Stream.concat(Stream.of(name), imported)
                .anyMatch(path -> Libraries.read(path.replace('.', '/') + ".class") != null);
    }

    private static String withClassNames(String code, UnaryOperator<String> spelling) {
        Edits edits = new Edits(code);
        CLASS_NAME.matcher(Edits.masked(code)).results()
                .forEach(word -> edits.replace(word.start(), word.end(), spelling.apply(word.group())));
        return edits.applied();
    }

    private String classNamed(String name, Owner home) {
        Owner own = owners.stream().filter(owner -> owner.name().equals(name)).findFirst().orElse(null);
        for (String library : own == null ? LIBRARIES : List.<String>of()) {
            if (Object.class.getResource("/" + library.replace('.', '/') + name + ".class") != null) {
                return library + name;
            }
        }
        Declaration declared = handout.find(name);
        own = own == null && declared != null && declared.is("class") ? home(declared) : own;
        if (own == null) {
            return name;
        }
        String path = own.binaryName.replace('$', '.');
        boolean isBeside = String.valueOf(own.unit.tree.getPackageName())
                .equals(String.valueOf(home.unit.tree.getPackageName()));
        return own.binaryName.startsWith(home.binaryName + "$") ? own.name()
                : isBeside ? path.substring(own.binaryName.lastIndexOf('.') + 1) : path;
    }

    /** Returns, for each number of arguments that the handout allows, the overload that is most like its own. */
    List<MethodTree> overloads(Declaration declared) {
        return home(declared) == null ? List.of() : overloads(home(declared), declared);
    }

    static List<MethodTree> overloads(Owner owner, Declaration declared) {
        List<MethodTree> found = new ArrayList<>();
        for (int count = declared.fewest(); count <= declared.parameterTypes().size(); count++) {
            MethodTree method = likeliest(owner, declared, count);
            if (method != null) {
                found.add(method);
            }
        }
        return found;
    }

    private static MethodTree likeliest(Owner owner, Declaration declared, int count) {
        MethodTree best = null;
        for (MethodTree method : owner.methodsFor(declared)) {
            boolean isBetter = best == null || typeMismatches(method, declared) < typeMismatches(best, declared);
            if (method.getParameters().size() == count && isBetter) {
                best = method;
            }
        }
        return best;
    }

    /** Counts the parameters that have another type than the handout gives them. */
    static int typeMismatches(MethodTree method, Declaration declared) {
        List<String> wanted = declared.parameterTypes();
        int differences = 0;
        for (int at = 0; at < Math.min(wanted.size(), method.getParameters().size()); at++) {
            String own = Names.erased(method.getParameters().get(at).getType().toString());
            if (!own.equals(wanted.get(at))) {
                differences++;
            }
        }
        return differences;
    }

    private int score(Owner owner) {
        int score = Names.alike(owner.name(), handout.holder) ? 150 : 0;
        for (Declaration declared : handout.withRole("function")) {
            if (!declared.isMain() && owner.has(declared)) {
                score += 100;
            }
        }
        return score;
    }

    private int mentions(Owner owner, Declaration main) {
        String code = owner.unit.code(owner.methodsFor(main).get(0));
        int count = 0;
        for (Declaration declared : handout.declarations) {
            boolean isMentioned = Pattern.compile("\\b" + Pattern.quote(declared.name) + "\\b").matcher(code).find();
            if (isMentioned) {
                count += declared.is("answer") ? 20 : 1;
            }
        }
        return count;
    }

    private Owner best(Declaration declared) {
        Owner best = null;
        int highest = -1;
        for (Owner owner : owners) {
            int rank = owner.has(declared) ? rank(owner, declared) : -1;
            if (rank > highest) {
                best = owner;
                highest = rank;
            }
        }
        return best;
    }

    /** Rates a class as the home of a declaration. A negative rank rules it out. */
    private int rank(Owner owner, Declaration declared) {
        if (declared.is("class")) {
            return owner.name().equals(declared.name) ? 1 : 0;
        }
        if (!declared.is("function")) { // A field named `count` or `n` in some other object is that object's own.
            boolean isStatic = Unit.isStatic(owner.fieldFor(declared).getModifiers())
                    || owner.tree.getKind() == Tree.Kind.INTERFACE;
            return isStatic || scores.get(owner) > 0 ? scores.get(owner) + (isStatic ? 1 : 0) : -1;
        }
        MethodTree method = likeliest(owner, declared, declared.parameters.size());
        int score = Names.alike(owner.name(), declared.home) ? 5_000 : scores.get(owner);
        return score + (method == null ? 0 : Unit.isStatic(method.getModifiers()) ? 20_000 : 10_000);
    }
}
