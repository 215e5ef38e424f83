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
 * A missing or ill-declared function breaks the bodies that call it. It is given the handout's declaration and no
 * body, so that it alone loses marks, and its callers can be marked with a stand-in.
 */
final class Stubs {
    private final Repairs repairs;
    private final Handout handout;
    private final Set<String> tried = new HashSet<>();

    /** A Suspect is a call of one of the handout's functions or constructors, in a statement that has an error. */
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
                if (!isAsDeclared(suspect, binder) && tried.add(suspect.name() + "/" + suspect.count())
                        && supply(suspect, binder, javac.errors().size())) {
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
                return super.visitMethodInvocation(call, unused);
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
        return Unit.isStatic(method.getModifiers()) && Binder.typeMismatches(method, declared) == 0
                && Names.erased(method.getReturnType().toString()).equals(Names.erased(declared.type))
                && method.getName().contentEquals(declared.name);
    }

    private boolean supply(Suspect suspect, Binder binder, int errorCount) throws IOException {
        Declaration declared = suspect.declared();
        Owner home = binder.home(declared) != null ? binder.home(declared) : likeliestHome(binder, suspect.error());
        if (home == null || !home.isWritten()) {
            return false;
        }
        Edits edits = new Edits(home.unit.text);
        for (MethodTree method : binder.overloads(declared)) {
            if (declared.is("function") && method.getParameters().size() == suspect.count()) {
                edits.blank(home.unit.start(method), home.unit.end(method));
            }
        }
        boolean isAbsent = binder.home(declared) == null;
        String body = isAbsent
                ? "throw " + Edits.HOOK + ".absent(" + declared.number + ");" : Repairs.thrower(repairs.errors.size());
        edits.insert(home.unit.end(home.tree) - 1,
                header(declared, suspect.name(), suspect.count(), binder, home) + " {" + body + "}");
        Map<String, String> trial = new LinkedHashMap<>(repairs.sources);
        trial.put(home.unit.file, edits.applied());
        if (new Javac(trial).analysed().errors().size() >= errorCount) {
            return false;
        }
        repairs.sources.putAll(trial);
        if (!isAbsent) {
            repairs.errors.add(repairs.judged(suspect.error()));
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
        String lead = declared.is("class") ? "" : "static " + binder.qualifiedStub(declared.type, home) + " ";
        return " public " + lead + name + binder.qualifiedStub(declared.parameterList(count), home);
    }
}
