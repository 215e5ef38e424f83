package marksheet_java.compiler;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;

/**
 * Take `final` from the fields that the runner could not otherwise set, since they are static or may be inlined. javac
 * then misses a wrong assignment to one, so that is sought here, which spares right code a second compilation.
 */
final class OpenedFinals {
    private static final Pattern FINAL = Pattern.compile("\\bfinal\\b");

    /** This maps the full name of each field to whether it has no value yet, so that a block must set it. */
    private final Map<String, Boolean> blanks = new HashMap<>();

    void open(Owner owner, VariableTree field, Edits edits) {
        Unit unit = owner.unit;
        Matcher word = FINAL.matcher(unit.code(field.getModifiers()));
        if (!word.find() || field.getInitializer() == null && !Unit.isStatic(field.getModifiers())) {
            return;
        }
        int start = unit.start(field.getModifiers());
        edits.blank(start + word.start(), start + word.end());
        for (VariableTree other : owner.fields()) {
            if (unit.start(other) == unit.start(field)) { // One declaration may have several.
                blanks.put(fullName(owner.binaryName, other.getName()), other.getInitializer() == null);
            }
        }
    }

    /** Returns whether the analysed program assigns the fields as it might have done while they were final. */
    boolean areRespectedIn(Javac javac) {
        if (blanks.isEmpty()) {
            return true;
        }
        List<String> inInitialisers = new ArrayList<>();
        List<String> elsewhere = new ArrayList<>();
        for (Unit unit : javac.units.values()) {
            new TypedScanner(unit, javac.trees) {
                @Override
                public Void scan(Tree node, Void unused) {
                    ExpressionTree target = targetOf(node);
                    Element field = target == null ? null : elementOf(target);
                    if (field != null && field.getKind().isField()) {
                        boolean mayBeFirst = node instanceof AssignmentTree && isInInitialiser(getCurrentPath());
                        (mayBeFirst ? inInitialisers : elsewhere).add(fullName(field.getEnclosingElement(), field));
                    }
                    return super.scan(node, unused);
                }
            }.scan(new TreePath(unit.tree), null);
        }
        return Collections.disjoint(blanks.keySet(), elsewhere)
                && blanks.keySet().stream().allMatch(name -> blanks.get(name) == inInitialisers.contains(name));
    }

    private static String fullName(Object owner, Object field) {
        return (owner + "." + field).replace('$', '.');
    }

    /** Returns what a node assigns to, or null if it is no assignment. */
    private static ExpressionTree targetOf(Tree node) {
        ExpressionTree target = null;
        if (node instanceof AssignmentTree assignment) {
            target = assignment.getVariable();
        } else if (node instanceof CompoundAssignmentTree change) {
            target = change.getVariable();
        } else if (node instanceof UnaryTree step && step.getKind().name().endsWith("CREMENT")) {
            target = step.getExpression();
        }
        while (target instanceof ParenthesizedTree brackets) {
            target = brackets.getExpression();
        }
        return target;
    }

    /** Returns whether the innermost member around a place is an initialiser: a block, or a field's own. */
    private static boolean isInInitialiser(TreePath place) {
        TreePath member = place;
        while (member.getParentPath() != null && !(member.getParentPath().getLeaf() instanceof ClassTree)) {
            member = member.getParentPath();
        }
        return member.getLeaf() instanceof BlockTree || member.getLeaf() instanceof VariableTree;
    }
}
