package marksheet_java.compiler;

import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;
import marksheet_java.common.Names;

/** Add each problem's `run` to the student's class as a method, so that their names are in its scope. */
final class Scripts {
    private static final String PREFIX = "marksheet_run_";
    private static final Pattern PRIVATE = Pattern.compile("\\bprivate\\b");
    /** Java itself calls these, so no other spelling is the same method. */
    private static final Set<String> EXACT_NAMES = Set.of("compareTo", "iterator");

    /** A Use is a scenario's call of one of the student's classes. A constructor's name is `<init>`. */
    private record Use(Owner owner, String name) {
        List<MethodTree> methods() {
            return owner.methods(method -> Names.alike(method.getName().toString(), name));
        }
    }

    private Scripts() {
    }

    static boolean areIn(Handout handout) {
        return handout.declarations.stream().anyMatch(declared -> !declared.body.isEmpty());
    }

    /** Adds the methods without changing any line's number. */
    static void add(Repairs repairs, Handout handout) throws IOException {
        Binder binder = new Binder(handout, new Javac(repairs.sources).units.values(), 0);
        Owner home = homeIn(binder);
        if (home == null) {
            return;
        }
        Unit unit = home.unit;
        String methods = handout.declarations.stream().filter(declared -> !declared.body.isEmpty()).map(Scripts::method)
                .collect(Collectors.joining());
        methods = binder.qualified(methods, home);
        Edits edits = new Edits(unit.text);
        if (home.isWritten()) {
            edits.insert(unit.end(home.tree) - 1, methods);
        } else {
            edits.insert(unit.text.length(), "\n" + methods);
        }
        repairs.sources.put(unit.file, edits.applied());
    }

    /** Lets the scenarios reach methods that have another letter case, or are private. Returns whether any did. */
    static boolean fitNames(Repairs repairs, Javac javac) {
        Map<String, Edits> edits = new HashMap<>();
        for (CompileError error : javac.errors()) {
            Use use = useAt(error, javac);
            if (use == null || use.methods().isEmpty()) {
                continue;
            }
            Unit unit = javac.units.get(error.file());
            String own = use.methods().get(0).getName().toString();
            if (error.unknownName().equals(use.name()) && !own.equals(use.name())
                    && !EXACT_NAMES.contains(use.name())) {
                int start = unit.masked().indexOf(use.name(), error.position());
                editsOf(unit, edits).replace(start, start + use.name().length(), own);
            } else if (error.code().equals("compiler.err.report.access")) {
                Unit home = use.owner().unit;
                for (MethodTree method : use.methods()) {
                    int start = home.start(method.getModifiers());
                    PRIVATE.matcher(home.code(method.getModifiers())).results()
                            .forEach(word -> editsOf(home, edits).blank(start + word.start(), start + word.end()));
                }
            }
        }
        edits.forEach((file, changes) -> repairs.sources.put(file, changes.applied()));
        return !edits.isEmpty();
    }

    private static Edits editsOf(Unit unit, Map<String, Edits> edits) {
        return edits.computeIfAbsent(unit.file, file -> new Edits(unit.text));
    }

    /** Moves an error in a scenario to the method or class that it could not use. Any other error stays as it is. */
    static CompileError placed(CompileError error, Javac javac) {
        Owner home = homeOfScenarioAt(error, javac);
        if (home == null || error.excuse() != CompileError.Excuse.NONE) {
            return error;
        }
        Use use = useAt(error, javac);
        Owner owner = use == null ? home : use.owner();
        Tree place = use == null || use.methods().isEmpty() ? owner.tree : use.methods().get(0);
        String what = use == null ? "" : owner.name() + (use.name().equals("<init>") ? "" : "." + use.name()) + ": ";
        return new CompileError(owner.unit.file, 0, owner.unit.line(place), 1, error.code(), what + error.message(),
                CompileError.Excuse.SCENARIO);
    }

    private static Owner homeOfScenarioAt(CompileError error, Javac javac) {
        Unit unit = javac.units.get(error.file());
        return Owner.allIn(List.of(unit)).stream().filter(owner -> !owner.methods(method ->
                method.getName().toString().startsWith(PREFIX) && unit.covers(method, error.position())).isEmpty())
                .findFirst().orElse(null);
    }

    /** Returns the innermost call of the student's code around an error in a scenario, or null if there is none. */
    private static Use useAt(CompileError error, Javac javac) {
        Owner home = homeOfScenarioAt(error, javac);
        if (home == null) {
            return null;
        }
        List<Owner> owners = Owner.allIn(javac.units.values());
        List<Use> uses = new ArrayList<>();
        new TypedScanner(home.unit, javac.trees) {
            @Override
            public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
                if (unit.covers(call, error.position()) && call.getMethodSelect() instanceof MemberSelectTree select) {
                    note(select.getExpression(), Unit.calledName(call));
                } else if (unit.covers(call, error.position())) {
                    uses.add(new Use(home, Unit.calledName(call)));
                }
                return super.visitMethodInvocation(call, unused);
            }

            @Override
            public Void visitNewClass(NewClassTree call, Void unused) {
                if (unit.covers(call, error.position())) {
                    note(call.getIdentifier(), "<init>");
                }
                return super.visitNewClass(call, unused);
            }

            private void note(Tree receiver, String name) {
                String type = Names.erased(String.valueOf(typeOf(receiver)));
                owners.stream().filter(owner -> owner.name().equals(type)).findFirst()
                        .ifPresent(owner -> uses.add(new Use(owner, name)));
            }
        }.scan(home.unit.tree, null);
        return uses.isEmpty() ? null : uses.get(uses.size() - 1);
    }

    /** Returns the class with the handout's functions, or else the outermost class of the main file. */
    private static Owner homeIn(Binder binder) {
        for (Declaration declared : binder.handout.withRole("function")) {
            if (declared.isAsked && !declared.isMain() && binder.home(declared) != null) {
                return binder.home(declared);
            }
        }
        return binder.owners.isEmpty() ? null : binder.owners.get(0);
    }

    /** An expression after the last statement is the result. */
    private static String method(Declaration script) {
        String body = script.body.replaceAll("(?m)^\\s*//.*", "");
        int last = endOfStatements(Edits.masked(body));
        String result = body.substring(last).isBlank() ? "null" : body.substring(last);
        return (" static Object " + script.name + script.parameterList() + " throws Exception {"
                + body.substring(0, last) + " return " + result + ";}").replace('\n', ' ');
    }

    private static int endOfStatements(String code) {
        int depth = 0;
        int end = 0;
        for (int at = 0; at < code.length(); at++) {
            char character = code.charAt(at);
            depth += "({".indexOf(character) >= 0 ? 1 : ")}".indexOf(character) >= 0 ? -1 : 0;
            boolean endsBlock = character == '}' && code.startsWith("\n", at + 1);
            end = depth == 0 && (character == ';' || endsBlock) ? at + 1 : end;
        }
        return end;
    }
}
