package marksheet_java.compiler;

import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreeScanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;
import marksheet_java.common.Names;

/**
 * A missing or ill-declared function breaks the bodies that call it, as does an ill-declared method of a class that
 * others use. It is given the handout's declaration and no body, so that it alone loses marks, and its callers can be
 * marked with a stand-in.
 */
final class Stubs {
    private static final Set<String> NOT_TEXT = Set.of("int", "long", "double", "float", "boolean");

    private final Repairs repairs;
    private final Handout handout;
    private final Set<String> tried = new HashSet<>();

    /** A Suspect is a call of one of the handout's names in a statement that has an error, or is a method with one. */
    private record Suspect(Declaration declared, String name, int count, CompileError error) {
    }

    Stubs(Repairs repairs, Handout handout) {
        this.repairs = repairs;
        this.handout = handout;
    }

    /** Adds one stub, if one leaves fewer errors, and returns whether it did. */
    boolean supplyOne(Javac javac) throws IOException {
        Binder binder = new Binder(handout, javac.units.values(), 0);
        for (CompileError error : javac.errors()) {
            for (Suspect suspect : suspects(javac.units.get(error.file()), error)) {
                Declaration declared = suspect.declared();
                boolean isAtFault = declared.is("method")
                        ? isBeyondHope(declared, binder, javac) : !isAsDeclared(suspect, binder);
                if (isAtFault && tried.add(declared.key + "/" + suspect.name() + "/" + suspect.count())
                        && supply(suspect, binder, javac.errors())) {
                    return true;
                }
            }
        }
        return false;
    }

    private List<Suspect> suspects(Unit unit, CompileError error) {
        List<Suspect> found = new ArrayList<>();
        new TreeScanner<Void, Void>() {
            @Override
            public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
                consider(call, "function", Unit.calledName(call), call.getArguments().size());
                consider(call, "method", Unit.calledName(call), call.getArguments().size());
                return super.visitMethodInvocation(call, unused);
            }

            /** No stand-in can do the job of a method that has been made static, although its callers compile. */
            @Override
            public Void visitMethod(MethodTree method, Void unused) {
                if (Unit.isStatic(method.getModifiers())) {
                    consider(method, "method", method.getName().toString(), method.getParameters().size());
                }
                return super.visitMethod(method, unused);
            }

            @Override
            public Void visitNewClass(NewClassTree call, Void unused) {
                consider(call, "class", Unit.nameOf(call.getIdentifier()), call.getArguments().size());
                return super.visitNewClass(call, unused);
            }

            private void consider(Tree call, String role, String name, int count) {
                boolean isNear = unit.covers(call, error.position()) || unit.line(call) == error.line();
                for (Declaration declared : isNear ? handout.withRole(role) : List.<Declaration>of()) {
                    if (declared.answersTo(name) && declared.isAsked && count >= declared.fewest()
                            && count <= declared.parameters.size()) {
                        found.add(new Suspect(declared, name, count, error));
                    }
                }
            }
        }.scan(unit.tree, null);
        return found;
    }

    private static boolean isAsDeclared(Suspect suspect, Binder binder) {
        Declaration declared = suspect.declared();
        for (MethodTree method : binder.overloads(declared)) {
            if (declared.is("class") ? method.getParameters().size() == suspect.count()
                    : isAsDeclared(method, declared)) {
                return declared.is("function") || Binder.typeMismatches(method, declared) == 0;
            }
        }
        return declared.isMain() || declared.is("class") && binder.home(declared) == null;
    }

    private static boolean isAsDeclared(MethodTree method, Declaration declared) {
        return Unit.isStatic(method.getModifiers()) == declared.is("function")
                && Binder.typeMismatches(method, declared) == 0
                && Names.erased(method.getReturnType().toString()).equals(Names.erased(declared.type))
                && method.getName().contentEquals(declared.name);
    }

    /**
     * Returns whether a class that others use has a method only in forms that its own problem must fail. Other types
     * than the handout's may be right, and then the caller pays for not fitting them.
     */
    private boolean isBeyondHope(Declaration declared, Binder binder, Javac javac) {
        Owner home = homeOf(declared, binder);
        if (home == null || !handout.find(declared.ownerKey()).isHelper || home.methodsFor(declared).isEmpty()) {
            return false;
        }
        return home.methodsFor(declared).stream().allMatch(method -> {
            int count = method.getParameters().size();
            boolean mayFit = count >= declared.fewest() && count <= declared.parameters.size()
                    || method.getParameters().toString().contains("...");
            boolean isBroken = !errorsIn(method, home.unit, javac.errors()).isEmpty()
                    || home.unit.code(method).contains(Repairs.BROKEN);
            return !mayFit || cannotGive(method.getReturnType().toString(), declared.type)
                    || isBroken && !isAsDeclared(method, declared);
        });
    }

    private static boolean cannotGive(String own, String wanted) {
        return own.equals("void") && !wanted.equals("void")
                || own.equals("String") && NOT_TEXT.contains(wanted)
                || NOT_TEXT.contains(own) && wanted.equals("String");
    }

    private static List<CompileError> errorsIn(MethodTree method, Unit unit, List<CompileError> errors) {
        return errors.stream().filter(error -> error.file().equals(unit.file) && unit.covers(method, error.position()))
                .toList();
    }

    private Owner homeOf(Declaration declared, Binder binder) {
        return binder.home(declared.is("method") ? handout.find(declared.ownerKey()) : declared);
    }

    private boolean supply(Suspect suspect, Binder binder, List<CompileError> errors) throws IOException {
        Declaration declared = suspect.declared();
        boolean isAbsent = homeOf(declared, binder) == null;
        Owner home = isAbsent ? likeliestHome(binder, suspect.error()) : homeOf(declared, binder);
        if (home == null || !home.isWritten()) {
            return false;
        }
        Edits edits = new Edits(home.unit.text);
        List<CompileError> ownErrors = new ArrayList<>();
        for (MethodTree method : Binder.overloads(home, declared)) {
            if (!declared.is("class") && method.getParameters().size() == suspect.count()) {
                edits.blank(home.unit.start(method), home.unit.end(method));
                ownErrors.addAll(declared.is("method") ? errorsIn(method, home.unit, errors) : List.of());
            }
        }
        String body = isAbsent
                ? "throw " + Edits.HOOK + ".absent(" + declared.number + ");" : Repairs.thrower(repairs.errors.size());
        edits.insert(home.unit.end(home.tree) - 1,
                header(declared, suspect.name(), suspect.count(), binder, home) + " {" + body + "}");
        Map<String, String> trial = new LinkedHashMap<>(repairs.sources);
        trial.put(home.unit.file, edits.applied());
        // A method's other errors go with its body, and must not make up for callers that the stub breaks.
        long removed = ownErrors.stream().filter(error -> !error.equals(suspect.error())).count();
        if (new Javac(trial).analysed().errors().size() >= errors.size() - removed) {
            return false;
        }
        repairs.sources.putAll(trial);
        if (!isAbsent) {
            repairs.errors.add(repairs.judged(ownErrors.isEmpty() ? suspect.error() : ownErrors.get(0)));
        }
        return true;
    }

    private Owner likeliestHome(Binder binder, CompileError error) {
        for (Declaration declared : handout.withRole("function")) {
            if (!declared.isMain() && binder.home(declared) != null) {
                return binder.home(declared);
            }
        }
        return binder.owners.stream().filter(owner -> owner.unit.file.equals(error.file())).findFirst().orElse(null);
    }

    static String header(Declaration declared, String name, int count, Binder binder, Owner home) {
        String lead = declared.is("class") ? "" : binder.qualifiedStub(declared.type, home) + " ";
        return (declared.is("function") ? " public static " : " public ") + lead + name
                + binder.qualifiedStub(declared.parameterList(count), home);
    }
}
