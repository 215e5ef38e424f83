package marksheet_java.compiler;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;

/**
 * A field that is not declared breaks every method that uses it. It is declared, with the type that leaves the fewest
 * errors, and only one of those methods keeps its error.
 */
final class FieldMender {
    private static final Pattern UNDECLARED = Pattern.compile("cannot find symbol; symbol: variable ([^\\s;]+)");
    private static final Pattern ADDER = Pattern.compile("add(First|Last)?|push|offer|put");
    private static final int MOST_TRIALS = 24;

    private final Repairs repairs;
    private final Handout handout;
    private final Set<String> tried = new HashSet<>();
    private int trials;
    private Javac javac;

    private record Use(Owner owner, MethodTree method, TreePath path, CompileError error) {
        Tree parent() {
            return path.getParentPath().getLeaf();
        }

        boolean assigns() {
            return parent() instanceof AssignmentTree assignment && assignment.getVariable() == path.getLeaf();
        }

        boolean changes() {
            return assigns() || parent().getKind().name().endsWith("CREMENT")
                    || parent() instanceof CompoundAssignmentTree change && change.getVariable() == path.getLeaf();
        }
    }

    FieldMender(Repairs repairs, Handout handout) {
        this.repairs = repairs;
        this.handout = handout;
    }

    /** Declares one field, and returns whether it did. */
    boolean mendOne(Javac analysed) throws IOException {
        javac = analysed;
        List<CompileError> errors = javac.errors();
        for (CompileError error : errors) {
            Matcher symbol = UNDECLARED.matcher(error.message());
            if (symbol.lookingAt() && tried.add(symbol.group(1)) && declare(symbol.group(1), errors)) {
                return true;
            }
        }
        return false;
    }

    private boolean declare(String name, List<CompileError> errors) throws IOException {
        List<Use> uses = usesOf(name, errors);
        Set<MethodTree> users = uses.stream().map(Use::method).collect(Collectors.toSet());
        Declaration given = handout.withRole("variable").stream().filter(variable -> variable.answersTo(name))
                .findFirst().orElse(null);
        // Methods that each assign it first, as with a loop's counter, have each left out a local variable.
        boolean isShared = given != null
                || uses.stream().anyMatch(use -> use.path().getLeaf() instanceof MemberSelectTree)
                || users.stream().anyMatch(method -> !assignsIn(method, uses));
        if (users.size() < 2 || !isShared) {
            return false;
        }
        Owner home = uses.stream().filter(Use::assigns).findFirst().orElse(uses.get(0)).owner();
        boolean isStatic = given != null || uses.stream().anyMatch(use -> Unit.isStatic(use.method().getModifiers())
                && !(use.path().getLeaf() instanceof MemberSelectTree));
        String best = null;
        int fewest = errors.size();
        List<String> fields = given == null ? guesses(name, uses)
                : List.of(new Binder(handout, javac.units.values(), 0).qualifiedStub(given.type, home) + " " + name);
        for (String field : fields) {
            String declaration = (isStatic ? " public static " : " public ") + field + ";";
            int left = trials++ < MOST_TRIALS
                    ? new Javac(with(home, declaration, new LinkedHashMap<>())).analysed().errors().size() : fewest;
            best = left < fewest ? declaration : best;
            fewest = Math.min(left, fewest);
            if (left <= errors.size() - uses.size()) {
                break;
            }
        }
        if (best != null) {
            Use payer = uses.stream().max(Comparator.comparingInt(use -> fitnessToPay(use, uses))).get();
            Unit unit = payer.owner().unit;
            Edits cut = new Edits(unit.text);
            TypeMender.cutBody(unit, payer.method(), payer.error(), repairs.note(payer.error()), cut);
            repairs.sources.putAll(with(home, best, new LinkedHashMap<>(Map.of(unit.file, cut))));
        }
        return best != null;
    }

    /** Returns the sources with the declaration and these other edits. */
    private Map<String, String> with(Owner home, String declaration, Map<String, Edits> edits) {
        edits.computeIfAbsent(home.unit.file, file -> new Edits(home.unit.text))
                .insert(home.unit.end(home.tree) - 1, declaration);
        Map<String, String> sources = new LinkedHashMap<>(repairs.sources);
        edits.forEach((file, changes) -> sources.put(file, changes.applied()));
        return sources;
    }

    private static boolean assignsIn(MethodTree method, List<Use> uses) {
        return uses.stream().anyMatch(use -> use.method() == method && use.assigns());
    }

    /** The method that pays should be one that is marked, and one that the others need least. */
    private int fitnessToPay(Use use, List<Use> uses) {
        String name = use.method().getName().toString();
        Declaration asked = handout.declarations.stream().filter(declared -> declared.isAsked
                && (declared.is("function") || declared.is("method")) && declared.answersTo(name))
                .findFirst().orElse(null);
        if (asked == null) {
            boolean isCalled = use.owner().unit.masked().split("\\b" + Pattern.quote(name) + "\\s*\\(").length > 2;
            return isCalled ? 2 : Unit.isConstructor(use.method()) ? 1 : 0;
        }
        boolean changes = uses.stream().anyMatch(other -> other.method() == use.method() && other.changes());
        return asked.isMain() ? 3 : 4 + asked.number + (changes ? 0 : handout.declarations.size());
    }

    private List<Use> usesOf(String name, List<CompileError> errors) {
        List<Use> uses = new ArrayList<>();
        for (Owner owner : Owner.allIn(javac.units.values())) {
            List<CompileError> own = errors.stream().filter(error -> error.file().equals(owner.unit.file)
                    && error.message().endsWith("variable " + name)).toList();
            for (MethodTree method : own.isEmpty() || !owner.isWritten() ? List.<MethodTree>of()
                    : owner.methods(any -> true)) {
                new TreePathScanner<Void, Void>() {
                    @Override
                    public Void scan(Tree node, Void unused) {
                        own.stream().filter(error -> Unit.nameOf(node).equals(name)
                                && owner.unit.covers(node, error.position())).findFirst().ifPresent(error ->
                                        uses.add(new Use(owner, method, new TreePath(getCurrentPath(), node), error)));
                        return super.scan(node, unused);
                    }
                }.scan(TreePath.getPath(owner.unit.tree, method), null);
            }
        }
        return uses;
    }

    /** Returns the likeliest declarations first. There is none for a constant, whose value cannot be guessed. */
    private List<String> guesses(String name, List<Use> uses) {
        List<String> returned = new ArrayList<>();
        List<String> assigned = new ArrayList<>();
        List<String> containers = new ArrayList<>();
        for (Use use : uses) {
            if (use.parent() instanceof ReturnTree && use.method().getReturnType() != null) {
                returned.add(use.method().getReturnType().toString());
            } else if (use.changes() && use.parent() instanceof CompoundAssignmentTree change) {
                returned.add(typeOf(change.getExpression(), use));
            } else if (use.assigns()) {
                assigned.add(typeOf(((AssignmentTree) use.parent()).getExpression(), use));
            } else if (ADDER.matcher(Unit.nameOf(use.parent())).matches()
                    && use.path().getParentPath().getParentPath().getLeaf() instanceof MethodInvocationTree call) {
                containers.add(call.getArguments().stream().map(item -> boxed(typeOf(item, use)))
                        .collect(Collectors.joining(", ", "<", ">")));
            }
        }
        Stream<String> filled = containers.stream().limit(1).flatMap(items -> Stream.concat(
                assigned.stream().map(type -> type.replaceAll("<.*", "") + items + " " + name),
                Stream.of(items.contains(",") ? "HashMap" : "ArrayList", "LinkedList").map(type ->
                        "java.util." + type + items + " " + name + " = new java.util." + type + "<>()")));
        Stream<String> plain = Stream.of(returned, assigned, List.of("int", "double")).flatMap(List::stream)
                .filter(type -> uses.stream().anyMatch(Use::changes)).map(type -> type + " " + name);
        return Stream.concat(filled, plain).distinct().toList();
    }

    private String typeOf(ExpressionTree value, Use use) {
        String type = String.valueOf(javac.trees.getTypeMirror(TreePath.getPath(use.owner().unit.tree, value)));
        return type.matches("(?!null$)[\\w.]+(<[\\w.,<>\\[\\] ]+>)?(\\[])*") ? type : "java.lang.Object";
    }

    private static String boxed(String type) {
        return Map.of("int", "Integer", "char", "Character", "long", "Long", "double", "Double", "boolean", "Boolean")
                .getOrDefault(type, type);
    }
}
