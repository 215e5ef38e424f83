package marksheet_java.compiler;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.DoWhileLoopTree;
import com.sun.source.tree.EnhancedForLoopTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.tree.WhileLoopTree;
import com.sun.source.util.SourcePositions;
import java.util.List;
import javax.lang.model.element.Modifier;

/** One parsed file. */
final class Unit {
    final String file;
    final String text;
    final CompilationUnitTree tree;
    private final SourcePositions positions;
    private String masked;

    Unit(String file, String text, CompilationUnitTree tree, SourcePositions positions) {
        this.file = file;
        this.text = text;
        this.tree = tree;
        this.positions = positions;
    }

    int start(Tree node) {
        return (int) positions.getStartPosition(tree, node);
    }

    /** Negative for a node that javac made up. */
    int end(Tree node) {
        return (int) positions.getEndPosition(tree, node);
    }

    boolean covers(Tree node, int position) {
        return node != null && start(node) <= position && position < end(node);
    }

    int line(Tree node) {
        return lineAt(start(node));
    }

    int lineAt(int position) {
        return (int) tree.getLineMap().getLineNumber(Math.max(position, 0));
    }

    String masked() {
        if (masked == null) {
            masked = Edits.masked(text);
        }
        return masked;
    }

    /** Without comments. */
    String code(Tree node) {
        return start(node) < 0 || end(node) < 0 ? "" : masked().substring(start(node), end(node));
    }

    /** Where the declaration ends of which this may be one variable, as in `int a, b;`. */
    int endOfDeclaration(VariableTree variable, List<? extends Tree> siblings) {
        int end = end(variable);
        for (Tree each : siblings) {
            end = each instanceof VariableTree && start(each) == start(variable) ? Math.max(end, end(each)) : end;
        }
        return end;
    }

    static String calledName(MethodInvocationTree call) {
        return nameOf(call.getMethodSelect());
    }

    /** The last name of `a` or `a.b`; otherwise empty. */
    static String nameOf(Tree node) {
        if (node instanceof MemberSelectTree) {
            return ((MemberSelectTree) node).getIdentifier().toString();
        }
        return node instanceof IdentifierTree ? ((IdentifierTree) node).getName().toString() : "";
    }

    /** Returns null if the node is no loop. */
    static StatementTree bodyOfLoop(Tree node) {
        if (node instanceof ForLoopTree loop) {
            return loop.getStatement();
        }
        if (node instanceof EnhancedForLoopTree loop) {
            return loop.getStatement();
        }
        if (node instanceof WhileLoopTree loop) {
            return loop.getStatement();
        }
        return node instanceof DoWhileLoopTree loop ? loop.getStatement() : null;
    }

    static boolean isConstructor(MethodTree method) {
        return method.getName().contentEquals("<init>");
    }

    static boolean isStatic(ModifiersTree modifiers) {
        return modifiers.getFlags().contains(Modifier.STATIC);
    }

    /** The statement `this(...)` or `super(...)` that the student wrote; null if there is none. */
    StatementTree chainingCall(MethodTree method) {
        for (StatementTree each : method.getBody().getStatements()) {
            if (code(each).matches("(?s)(this|super)\\s*\\(.*")) {
                return each;
            }
        }
        return null;
    }
}
