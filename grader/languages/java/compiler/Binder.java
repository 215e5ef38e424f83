package marksheet_java.compiler;

import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;
import marksheet_java.common.Names;

/** Match the handout's names to the student's declarations, whatever their file, package or nesting. */
final class Binder {
    final Handout handout;
    final List<Owner> owners;
    /** The likeliest first. */
    final List<Owner> mains = new ArrayList<>();
    private final Map<Owner, Integer> scores = new IdentityHashMap<>();
    private final Map<Declaration, Owner> homes = new IdentityHashMap<>();

    /** `entry` says which `main` to take. */
    Binder(Handout handout, Collection<Unit> units, int entry) {
        this.handout = handout;
        owners = Owner.allIn(units);
        Declaration main = handout.find("main");
        for (Owner each : owners) {
            scores.put(each, score(each));
            if (main != null && likeliest(each, main, 1) != null || main != null && likeliest(each, main, 0) != null) {
                mains.add(each);
            }
        }
        mains.sort(Comparator.comparingInt(each -> -(main.isAsked ? scores.get(each) : 0) - mentions(each, main)));
        for (Declaration each : handout.declarations) {
            boolean isMember = each.is("method") || each.is("field");
            homes.put(each, each.isMain() ? mains.size() > entry ? mains.get(entry) : null : isMember
                    ? null : best(each));
        }
    }

    /** Null if it is not there. */
    Owner home(Declaration declared) {
        return homes.get(declared);
    }

    /** For each number of arguments that the handout allows, the overload that is most like its own. */
    List<MethodTree> overloads(Declaration declared) {
        List<MethodTree> found = new ArrayList<>();
        int most = declared.parameterTypes().size();
        for (int count = declared.fewest(); home(declared) != null && count <= most; count++) {
            MethodTree method = likeliest(home(declared), declared, count);
            if (method != null) {
                found.add(method);
            }
        }
        return found;
    }

    private static MethodTree likeliest(Owner owner, Declaration declared, int count) {
        MethodTree best = null;
        for (MethodTree each : owner.methodsFor(declared)) {
            boolean isBetter = best == null || unlikeness(each, declared) < unlikeness(best, declared);
            if (each.getParameters().size() == count && isBetter) {
                best = each;
            }
        }
        return best;
    }

    /** How many of its parameters have another type than the handout gives them. */
    static int unlikeness(MethodTree method, Declaration declared) {
        List<String> wanted = declared.parameterTypes();
        int differences = 0;
        for (int at = 0; at < Math.min(wanted.size(), method.getParameters().size()); at++) {
            String own = Names.erased(method.getParameters().get(at).getType().toString());
            differences += own.equals(wanted.get(at)) ? 0 : 1;
        }
        return differences;
    }

    private int score(Owner owner) {
        int score = Names.alike(owner.name(), handout.holder) ? 150 : 0;
        for (Declaration each : handout.withRole("function")) {
            score += !each.isMain() && owner.has(each) ? 100 : 0;
        }
        return score;
    }

    private int mentions(Owner owner, Declaration main) {
        String code = owner.unit.code(owner.methodsFor(main).get(0));
        int count = 0;
        for (Declaration each : handout.declarations) {
            boolean isMentioned = Pattern.compile("\\b" + Pattern.quote(each.name) + "\\b").matcher(code).find();
            count += isMentioned ? each.is("answer") ? 20 : 1 : 0;
        }
        return count;
    }

    private Owner best(Declaration declared) {
        Owner best = null;
        int highest = -1;
        for (Owner each : owners) {
            int rank = each.has(declared) ? rank(each, declared) : -1;
            if (rank > highest) {
                best = each;
                highest = rank;
            }
        }
        return best;
    }

    /** Negative if it is not to be taken. */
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
        return scores.get(owner) + (method == null ? 0 : Unit.isStatic(method.getModifiers()) ? 20_000 : 10_000);
    }
}
