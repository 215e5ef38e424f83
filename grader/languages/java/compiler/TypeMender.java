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
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import marksheet_java.common.Handout;

/** Cut out the smallest declaration round each error that javac finds once the files parse. */
final class TypeMender {
    private static final int MOST_ROUNDS = 40;

    private final Damage damage;
    private final Javac javac;
    private final Map<String, Edits> edits = new HashMap<>();
    private final Set<Tree> done = Collections.newSetFromMap(new IdentityHashMap<>());

    private TypeMender(Damage damage, Javac javac) {
        this.damage = damage;
        this.javac = javac;
    }

    static void mend(Damage damage, Handout handout) throws IOException {
        Stubs stubs = new Stubs(damage, handout);
        for (int round = 0; ; round++) {
            Javac javac = new Javac(damage.sources).analysed();
            List<Flaw> flaws = javac.flaws();
            if (flaws.isEmpty()) {
                return;
            }
            Flaw unreadable = flaws.stream().filter(flaw -> isNewerOutsideBodies(flaw, javac)).findFirst().orElse(null);
            if (unreadable != null || round > MOST_ROUNDS) {
                damage.removeFile(unreadable != null ? unreadable : flaws.get(0));
            } else if (!stubs.supplyOne(javac)) {
                new TypeMender(damage, javac).cutAll(flaws);
            }
        }
    }

    /** Newer Java may be right, and to cut a field or an initialiser from it would change what the rest does. */
    private static boolean isNewerOutsideBodies(Flaw flaw, Javac javac) {
        Unit unit = javac.units.get(flaw.file());
        return flaw.needsNewerJava() && Owner.allIn(List.of(unit)).stream().allMatch(owner -> owner.methods(
                method -> isInBody(unit, method, flaw) && !NewerUses.hasPrologue(unit, method)
                        && !unit.covers(unit.chainingCall(method), flaw.position())).isEmpty());
    }

    /** Declarations go first, as the errors in a body may come of theirs. */
    private void cutAll(List<Flaw> flaws) {
        for (boolean cutsBodies : List.of(false, true)) {
            for (Flaw each : flaws) {
                cut(each, cutsBodies);
            }
            if (!edits.isEmpty()) {
                edits.forEach((file, changes) -> damage.sources.put(file, changes.applied()));
                return;
            }
        }
        damage.removeFile(flaws.get(0));
    }

    private void cut(Flaw flaw, boolean cutsBodies) {
        Unit unit = javac.units.get(flaw.file());
        Owner owner = null;
        for (Owner each : Owner.allIn(List.of(unit))) {
            owner = unit.covers(each.tree, flaw.position()) || !each.isWritten() ? each : owner;
        }
        List<? extends Tree> parts = owner == null ? unit.tree.getImports() : owner.tree.getMembers();
        Tree part = owner == null ? null : owner.tree;
        for (Tree each : parts) {
            part = unit.covers(each, flaw.position()) ? each : part;
        }
        boolean isInBody = part instanceof MethodTree && isInBody(unit, (MethodTree) part, flaw);
        if (part == null || isInBody && !cutsBodies || !done.add(part)) {
            return;
        }
        Edits changes = edits.computeIfAbsent(unit.file, file -> new Edits(unit.text));
        int number = damage.note(flaw);
        if (isInBody) {
            cutBody(unit, (MethodTree) part, flaw, number, changes);
        } else if (part instanceof ClassTree) {
            cutClass(owner, number, changes);
        } else if (part instanceof VariableTree) {
            changes.blank(unit.start(part), unit.endOfDeclaration((VariableTree) part, parts));
            damage.removed.put(((VariableTree) part).getName().toString(), number);
        } else {
            changes.blank(unit.start(part), unit.end(part));
            damage.removed.put(nameOf(part, owner), number);
        }
    }

    private static String nameOf(Tree part, Owner owner) {
        if (part instanceof MethodTree) {
            return Unit.isConstructor((MethodTree) part) ? owner.name() : ((MethodTree) part).getName().toString();
        }
        return part instanceof ImportTree ? Unit.nameOf(((ImportTree) part).getQualifiedIdentifier()) : "";
    }

    /** One that has been cut already, and still fails, must go altogether. */
    private static boolean isInBody(Unit unit, MethodTree method, Flaw flaw) {
        return unit.covers(method.getBody(), flaw.position()) && !unit.code(method.getBody()).contains(Edits.HOOK);
    }

    private static void cutBody(Unit unit, MethodTree method, Flaw flaw, int number, Edits changes) {
        StatementTree chained = unit.chainingCall(method);
        boolean keepsCall = chained != null && !unit.covers(chained, flaw.position());
        int start = keepsCall ? unit.end(chained) : unit.start(method.getBody()) + 1;
        changes.replace(start, unit.end(method.getBody()) - 1, Damage.thrower(number));
    }

    /** What it extends or implements goes first, and the class itself only if that was not the trouble. */
    private void cutClass(Owner owner, int number, Edits changes) {
        Unit unit = owner.unit;
        int start = unit.start(owner.tree);
        String head = unit.masked().substring(start, Math.max(start, unit.masked().indexOf('{', start)));
        Matcher clause = Pattern.compile("\\b(extends|implements)\\b").matcher(head);
        if (clause.find() && !head.contains("<")) {
            changes.blank(start + clause.start(), start + head.length());
            return;
        }
        changes.blank(start, Math.max(start, unit.end(owner.tree)));
        damage.removed.put(owner.name(), number);
        for (MethodTree each : owner.methods(method -> true)) {
            damage.removed.putIfAbsent(each.getName().toString(), number);
        }
    }
}
