package marksheet_java.compiler;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import marksheet_java.common.Handout;

/** Cut out the smallest declaration round each error that javac finds once the files parse. */
final class TypeMender {
    private static final int MOST_ROUNDS = 40;
    private static final Pattern SET_UP = Pattern.compile("@[\\w.]*(Before|After|Rule\\b|RegisterExtension\\b)");

    private final Repairs repairs;
    private final Javac javac;
    private final AbstractMethodMender abstractMethods;
    private final Map<String, Edits> edits = new HashMap<>();
    private final Set<Tree> done = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Each stage waits until those before it have nothing to cut, as its errors may come of theirs. */
    private enum Stage { DECLARATIONS, ABSTRACT_METHODS, BODIES }

    private TypeMender(Repairs repairs, Javac javac, AbstractMethodMender abstractMethods) {
        this.repairs = repairs;
        this.javac = javac;
        this.abstractMethods = abstractMethods;
    }

    static void mend(Repairs repairs, Handout handout) throws IOException {
        Stubs stubs = new Stubs(repairs, handout);
        ConstructorMender constructors = new ConstructorMender(repairs, handout);
        FieldMender fields = new FieldMender(repairs, handout);
        AbstractMethodMender abstractMethods = new AbstractMethodMender(repairs);
        Set<String> triedStubs = new HashSet<>();
        for (int round = 0; ; round++) {
            Javac javac = new Javac(repairs.sources).analysed();
            List<CompileError> errors = javac.errors();
            if (errors.isEmpty()) {
                return;
            }
            CompileError unreadable = errors.stream().filter(error -> isNewerOutsideBodies(error, javac))
                    .findFirst().orElse(null);
            if (unreadable != null || round > MOST_ROUNDS) {
                repairs.removeFile(unreadable != null ? unreadable : errors.get(0));
            } else if (repairs.isOfTests // Nothing is guessed for a test, as it might then pass.
                    || !Scripts.fitNames(repairs, javac) && !stubs.supplyOne(javac)
                    && !constructors.mendOne(javac) && !fields.mendOne(javac)) {
                new TypeMender(repairs, javac, abstractMethods).cutAll(errors);
                if (ClassStubs.mayApply(handout)) { // What was cut out may be what other classes use.
                    ClassStubs.supply(repairs, handout, triedStubs);
                }
            }
        }
    }

    /** Newer Java may be right, and to cut a field or an initialiser from it would change what the rest does. */
    private static boolean isNewerOutsideBodies(CompileError error, Javac javac) {
        Unit unit = javac.units.get(error.file());
        return error.needsNewerJava() && Owner.allIn(List.of(unit)).stream().allMatch(owner -> owner.methods(
                method -> isInBody(unit, method, error) && !NewerUses.hasPrologue(unit, method)
                        && !unit.covers(unit.chainingCall(method), error.position())).isEmpty());
    }

    private void cutAll(List<CompileError> errors) {
        for (Stage stage : Stage.values()) {
            for (CompileError error : errors) {
                cut(error, stage);
            }
            if (!edits.isEmpty()) {
                edits.forEach((file, changes) -> repairs.sources.put(file, changes.applied()));
                return;
            }
        }
        repairs.removeFile(errors.get(0));
    }

    private void cut(CompileError error, Stage stage) {
        Unit unit = javac.units.get(error.file());
        Owner owner = null;
        for (Owner candidate : Owner.allIn(List.of(unit))) {
            owner = unit.covers(candidate.tree, error.position()) || !candidate.isWritten() ? candidate : owner;
        }
        List<? extends Tree> parts = owner == null ? unit.tree.getImports() : owner.tree.getMembers();
        Tree part = owner == null ? null : owner.tree;
        for (Tree candidate : parts) {
            part = unit.covers(candidate, error.position()) ? candidate : part;
        }
        boolean isInBody = part instanceof MethodTree && isInBody(unit, (MethodTree) part, error);
        boolean lacksMethod = part instanceof ClassTree && AbstractMethodMender.mends(error);
        Stage due = isInBody ? Stage.BODIES : lacksMethod ? Stage.ABSTRACT_METHODS : Stage.DECLARATIONS;
        if (part == null || stage != due || !done.add(part)) {
            return;
        }
        Edits changes = edits.computeIfAbsent(unit.file, file -> new Edits(unit.text));
        int number = repairs.note(Scripts.placed(error, javac));
        if (isInBody) {
            cutBody(unit, (MethodTree) part, error, number, changes);
        } else if (part instanceof ClassTree) {
            if (!lacksMethod || repairs.isOfTests || !abstractMethods.complete(owner, number, javac, changes)) {
                cutClass(owner, number, changes);
            }
        } else if (repairs.isOfTests && isSetUp(unit, part)) { // No test of its class may pass without it.
            changes.replace(unit.start(part), unit.end(part), "{if (true) " + Repairs.thrower(number) + "}");
            repairs.removed.put(nameOf(part, owner), number);
        } else if (part instanceof VariableTree) {
            changes.blank(unit.start(part), unit.endOfDeclaration((VariableTree) part, parts));
            repairs.removed.put(((VariableTree) part).getName().toString(), number);
        } else {
            changes.blank(unit.start(part), unit.end(part));
            repairs.removed.put(nameOf(part, owner), number);
        }
    }

    private static boolean isSetUp(Unit unit, Tree member) {
        return member.getKind() == Tree.Kind.BLOCK || SET_UP.matcher(unit.code(member)).find();
    }

    private static String nameOf(Tree part, Owner owner) {
        if (part instanceof VariableTree field) {
            return field.getName().toString();
        }
        if (part instanceof MethodTree) {
            return Unit.isConstructor((MethodTree) part) ? owner.name() : ((MethodTree) part).getName().toString();
        }
        return part instanceof ImportTree ? Unit.nameOf(((ImportTree) part).getQualifiedIdentifier()) : "";
    }

    /** Returns whether the error is in a body that is still uncut. If a cut one fails, the whole method must go. */
    private static boolean isInBody(Unit unit, MethodTree method, CompileError error) {
        return unit.covers(method.getBody(), error.position()) && !unit.code(method.getBody()).contains(Edits.HOOK);
    }

    static void cutBody(Unit unit, MethodTree method, CompileError error, int number, Edits changes) {
        StatementTree chained = unit.chainingCall(method);
        boolean keepsCall = chained != null && !unit.covers(chained, error.position());
        int start = keepsCall ? unit.end(chained) : unit.start(method.getBody()) + 1;
        changes.replace(start, unit.end(method.getBody()) - 1, Repairs.thrower(number));
    }

    /** What it extends or implements goes first, with each `@Override`. The class goes if that was not the trouble. */
    private void cutClass(Owner owner, int number, Edits changes) {
        Unit unit = owner.unit;
        int start = unit.start(owner.tree);
        Tree base = Stream.concat(Stream.ofNullable(owner.tree.getExtendsClause()),
                owner.tree.getImplementsClause().stream()).filter(type -> unit.end(type) >= 0).findFirst().orElse(null);
        if (base != null) {
            String head = unit.masked().substring(0, unit.start(base));
            changes.blank(Math.max(head.lastIndexOf("extends"), head.lastIndexOf("implements")),
                    unit.masked().indexOf('{', unit.end(base)));
            owner.methods(any -> true).stream().flatMap(method -> method.getModifiers().getAnnotations().stream())
                    .filter(mark -> Unit.nameOf(mark.getAnnotationType()).equals("Override"))
                    .forEach(mark -> changes.blank(unit.start(mark), unit.end(mark)));
            return;
        }
        changes.blank(start, Math.max(start, unit.end(owner.tree)));
        repairs.removed.put(owner.name(), number);
        for (MethodTree method : owner.methods(any -> true)) {
            repairs.removed.putIfAbsent(method.getName().toString(), number);
        }
    }
}
