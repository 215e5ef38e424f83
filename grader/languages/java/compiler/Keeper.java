package marksheet_java.compiler;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import java.util.regex.Pattern;
import marksheet_java.common.Declaration;

/** In one method, report each assignment to a local variable that is a problem's answer. */
final class Keeper extends TreeScanner<Void, Void> {
    private final Unit unit;
    private final Edits edits;
    private final Declaration answer;
    private final boolean isMain;
    /** Null while no such variable is in scope. */
    private String local;

    Keeper(Unit unit, Edits edits, Declaration answer, boolean isMain) {
        this.unit = unit;
        this.edits = edits;
        this.answer = answer;
        this.isMain = isMain;
    }

    @Override
    public Void visitBlock(BlockTree block, Void unused) {
        String outer = local;
        for (StatementTree each : block.getStatements()) {
            if (each instanceof VariableTree && answer.answersTo(((VariableTree) each).getName())) {
                VariableTree variable = (VariableTree) each;
                local = variable.getName().toString();
                if (variable.getInitializer() != null) {
                    edits.insert(unit.endOfDeclaration(variable, block.getStatements()), report());
                }
            }
            scan(each, unused);
        }
        local = outer;
        return null;
    }

    @Override
    public Void visitExpressionStatement(ExpressionStatementTree statement, Void unused) {
        String code = unit.code(statement);
        if (local != null && code.endsWith(";")
                && code.matches("(?s)(\\+\\+|--)?" + Pattern.quote(local) + "\\s*([-+*/%]?=|\\+\\+|--|;).*")) {
            edits.insert(unit.start(statement), "{").insert(unit.end(statement), report() + "}");
        }
        return null;
    }

    /** Only its body, as its head can hold no block. */
    @Override
    public Void visitForLoop(ForLoopTree loop, Void unused) {
        return scan(loop.getStatement(), unused);
    }

    private String report() {
        return Edits.HOOK + ".keep(" + answer.number + ", " + local + ", " + isMain + ");";
    }
}
