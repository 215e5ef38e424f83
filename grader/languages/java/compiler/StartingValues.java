package marksheet_java.compiler;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;

/** The statements with which `main` begins by giving the handout's variables values of its own. */
final class StartingValues {
    private final Handout handout;
    private final Unit unit;
    private final Map<StatementTree, Declaration> found = new LinkedHashMap<>();

    /** `matters` is false of a variable that starts empty: to empty it again changes nothing. */
    StartingValues(Handout handout, Owner main, Predicate<Declaration> matters) {
        this.handout = handout;
        unit = main.unit;
        for (StatementTree each : main.methodsFor(handout.find("main")).get(0).getBody().getStatements()) {
            Declaration variable = assignedBy(each);
            if (variable != null && matters.test(variable)) {
                found.put(each, variable);
            } else if (mentions(unit.code(each), "function") || !isSimple(each)) {
                break;
            }
        }
    }

    List<Object> places() {
        Set<Object> places = new LinkedHashSet<>();
        for (StatementTree each : found.keySet()) {
            places.add(List.of(unit.file, unit.line(each)));
        }
        return new ArrayList<>(places);
    }

    /** A local variable is kept, and takes the case's value. */
    void leaveOut(Edits edits) {
        found.forEach((statement, declared) -> {
            if (statement instanceof VariableTree) {
                VariableTree local = (VariableTree) statement;
                String type = local.getType() == null ? declared.type : local.getType().toString();
                String value = "(" + type + ") " + Edits.HOOK + ".given(" + declared.number + ", "
                        + type.replaceAll("<.*>", "") + ".class)";
                edits.replace(unit.start(local.getInitializer()), unit.end(local.getInitializer()), value);
            } else {
                edits.blank(unit.start(statement), unit.end(statement));
            }
        });
    }

    private static boolean isSimple(StatementTree statement) {
        return statement instanceof VariableTree || statement instanceof ExpressionStatementTree
                || statement.getKind() == Tree.Kind.EMPTY_STATEMENT;
    }

    /** Null unless the new value owes nothing to the old, so `n = n - 1` is never left out. */
    private Declaration assignedBy(StatementTree statement) {
        String name = "";
        ExpressionTree value = null;
        if (statement instanceof VariableTree) {
            name = ((VariableTree) statement).getName().toString();
            value = ((VariableTree) statement).getInitializer();
        } else if (statement instanceof ExpressionStatementTree
                && ((ExpressionStatementTree) statement).getExpression() instanceof AssignmentTree) {
            AssignmentTree assignment = (AssignmentTree) ((ExpressionStatementTree) statement).getExpression();
            name = targetOf(assignment.getVariable());
            value = assignment.getExpression();
            while (value instanceof AssignmentTree) { // As in state[0][1] = state[1][2] = 1.
                value = ((AssignmentTree) value).getExpression();
            }
        }
        for (Declaration each : handout.withRole("variable")) {
            if (value != null && each.answersTo(name) && !mentions(unit.code(value), "variable")
                    && !mentions(unit.code(value), "function")) {
                return each;
            }
        }
        return null;
    }

    private static String targetOf(ExpressionTree target) {
        return target instanceof ArrayAccessTree
                ? targetOf(((ArrayAccessTree) target).getExpression()) : Unit.nameOf(target);
    }

    private boolean mentions(String code, String role) {
        for (String word : code.split("[^\\w$]+")) {
            for (Declaration each : handout.withRole(role)) {
                if (each.answersTo(word)) {
                    return true;
                }
            }
        }
        return false;
    }
}
