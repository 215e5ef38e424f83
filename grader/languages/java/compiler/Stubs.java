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
import java.util.regex.Pattern;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;
import marksheet_java.common.Names;

/**
 * A missing or ill-declared function breaks the bodies that call it. It is given the handout's declaration and no
 * body, so that it alone loses marks, and its callers can be marked with a stand-in.
 */
final class Stubs {
    private static final Pattern LIBRARY_TYPE = Pattern.compile("\\b(?=(Array|Linked|Hash|Tree)?(List|Map|Set)\\b)");

    private final Damage damage;
    private final Handout handout;
    private final Set<String> tried = new HashSet<>();

    /** A call of one of the handout's functions or constructors, in a statement that has an error. */
    private record Suspect(Declaration declared, String name, int count, Flaw flaw) {
    }

    Stubs(Damage damage, Handout handout) {
        this.damage = damage;
        this.handout = handout;
    }

    /** A stub is kept only if there are then fewer errors. */
    boolean supplyOne(Javac javac) throws IOException {
        Binder binder = new Binder(handout, javac.units.values(), 0);
        for (Flaw flaw : javac.flaws()) {
            for (Suspect each : suspects(javac.units.get(flaw.file()), flaw)) {
                if (!isAsDeclared(each, binder) && tried.add(each.name() + "/" + each.count())
                        && supply(each, binder, javac.flaws().size())) {
                    return true;
                }
            }
        }
        return false;
    }

    private List<Suspect> suspects(Unit unit, Flaw flaw) {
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
                boolean isNear = unit.covers(call, flaw.position()) || unit.line(call) == flaw.line();
                for (Declaration each : isNear ? handout.withRole(role) : List.<Declaration>of()) {
                    if (each.answersTo(name) && each.isAsked && count >= each.fewest()
                            && count <= each.parameters.size()) {
                        found.add(new Suspect(each, name, count, flaw));
                    }
                }
            }
        }.scan(unit.tree, null);
        return found;
    }

    private static boolean isAsDeclared(Suspect suspect, Binder binder) {
        Declaration declared = suspect.declared();
        for (MethodTree each : binder.overloads(declared)) {
            if (declared.is("class") ? each.getParameters().size() == suspect.count() : isAsDeclared(each, declared)) {
                return declared.is("function") || Binder.unlikeness(each, declared) == 0;
            }
        }
        return declared.isMain() || declared.is("class") && binder.home(declared) == null;
    }

    private static boolean isAsDeclared(MethodTree method, Declaration declared) {
        return Unit.isStatic(method.getModifiers()) && Binder.unlikeness(method, declared) == 0
                && Names.erased(method.getReturnType().toString()).equals(Names.erased(declared.type))
                && method.getName().contentEquals(declared.name);
    }

    private boolean supply(Suspect suspect, Binder binder, int errors) throws IOException {
        Declaration declared = suspect.declared();
        Owner home = binder.home(declared) != null ? binder.home(declared) : likeliestHome(binder, suspect.flaw());
        if (home == null || !home.isWritten()) {
            return false;
        }
        Edits edits = new Edits(home.unit.text);
        for (MethodTree each : binder.overloads(declared)) {
            if (declared.is("function") && each.getParameters().size() == suspect.count()) {
                edits.blank(home.unit.start(each), home.unit.end(each));
            }
        }
        boolean isAbsent = binder.home(declared) == null;
        String body = isAbsent
                ? "throw " + Edits.HOOK + ".absent(" + declared.number + ");" : Damage.thrower(damage.flaws.size());
        edits.insert(home.unit.end(home.tree) - 1, header(suspect) + " {" + body + "}");
        Map<String, String> trial = new LinkedHashMap<>(damage.sources);
        trial.put(home.unit.file, edits.applied());
        if (new Javac(trial).analysed().flaws().size() >= errors) {
            return false;
        }
        damage.sources.putAll(trial);
        if (!isAbsent) {
            damage.flaws.add(damage.judged(suspect.flaw()));
        }
        return true;
    }

    private Owner likeliestHome(Binder binder, Flaw flaw) {
        for (Declaration each : handout.withRole("function")) {
            if (!each.isMain() && binder.home(each) != null) {
                return binder.home(each);
            }
        }
        return binder.owners.stream().filter(each -> each.unit.file.equals(flaw.file())).findFirst().orElse(null);
    }

    private static String header(Suspect suspect) {
        Declaration declared = suspect.declared();
        List<String> parameters = new ArrayList<>();
        for (Declaration.Slot each : declared.parameters.subList(0, suspect.count())) {
            parameters.add(each.type() + " " + each.name());
        }
        String lead = declared.is("class") ? "" : "static " + declared.type + " ";
        String plain = " public " + lead + suspect.name() + "(" + String.join(", ", parameters) + ")";
        return LIBRARY_TYPE.matcher(plain).replaceAll("java.util.");
    }
}
