package marksheet_java.compiler;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.ThrowTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import marksheet_java.common.Json;

/** Make every method, constructor and lambda tell the runner's CallWatch when it begins and when it ends. */
final class CallWatcher extends TypedScanner {
    private static final String WATCH = "marksheet_java.runner.CallWatch";
    private static final String RESULT = "marksheet$result";

    private final Javac javac;
    private final Edits edits;

    private CallWatcher(Unit unit, Javac javac) {
        super(unit, javac.trees);
        this.javac = javac;
        edits = new Edits(unit.text);
    }

    static String watched(Unit unit, Javac javac) {
        CallWatcher watcher = new CallWatcher(unit, javac);
        watcher.scan(unit.tree, null);
        return watcher.edits.applied();
    }

    @Override
    public Void visitMethod(MethodTree method, Void unused) {
        BlockTree body = method.getBody();
        if (body == null || unit.end(body) < 0) {
            return super.visitMethod(method, unused);
        }
        String result = "null";
        if (Unit.isConstructor(method)) {
            StatementTree chained = unit.chainingCall(method);
            edits.insert(chained == null ? unit.start(body) + 1 : unit.end(chained),
                    WATCH + ".constructs(" + nameOf(method) + "); try {");
        } else {
            TypeMirror type = ((ExecutableElement) elementOf(method)).getReturnType();
            String opening = entry(method, method.getParameters(), !Unit.isStatic(method.getModifiers()), type);
            if (type.getKind() != TypeKind.VOID) {
                opening += type + " " + RESULT + " = " + blankValue(type) + ";";
                result = RESULT;
            }
            edits.insert(unit.start(body) + 1, opening + "try {");
        }
        super.visitMethod(method, unused);
        edits.insert(unit.end(body) - 1, exit(method, result));
        return null;
    }

    @Override
    public Void visitReturn(ReturnTree statement, Void unused) {
        if (statement.getExpression() != null && enclosingFunction() instanceof MethodTree) {
            edits.insert(unit.start(statement.getExpression()), " " + RESULT + " = ");
        }
        return super.visitReturn(statement, unused);
    }

    /** A guard that leaves a constructor skips the `finally` around it. */
    @Override
    public Void visitThrow(ThrowTree statement, Void unused) {
        if (unit.code(statement).equals(Guards.LEAVE)) {
            edits.insert(unit.start(statement), leaving(enclosingFunction(), "null"));
        }
        return super.visitThrow(statement, unused);
    }

    /** A lambda's result is not kept, as its type may be one that cannot be written down. */
    @Override
    public Void visitLambdaExpression(LambdaExpressionTree lambda, Void unused) {
        TypeMirror type = javac.resultOfFunction(typeOf(lambda));
        if (type == null) {
            return super.visitLambdaExpression(lambda, unused);
        }
        boolean isVoid = type.getKind() == TypeKind.VOID;
        boolean isBlock = lambda.getBody() instanceof BlockTree;
        edits.insert(unit.start(lambda.getBody()), "{" + entry(lambda, lambda.getParameters(), false, type)
                + (isBlock || isVoid ? "try {" : "try {return "));
        super.visitLambdaExpression(lambda, unused);
        edits.insert(unit.end(lambda.getBody()),
                (isBlock ? "" : ";") + exit(lambda, isVoid ? "null" : "new java.lang.Object()") + "}");
        return null;
    }

    private Tree enclosingFunction() {
        for (Tree enclosing : getCurrentPath()) {
            if (enclosing instanceof MethodTree || enclosing instanceof LambdaExpressionTree) {
                return enclosing;
            }
        }
        return null;
    }

    private String entry(Tree function, List<? extends VariableTree> parameters, boolean hasThis, TypeMirror type) {
        List<String> arguments = new ArrayList<>(hasThis ? List.of("this") : List.of());
        for (VariableTree parameter : parameters) {
            if (!parameter.getName().isEmpty()) {
                arguments.add(parameter.getName().toString());
            }
        }
        String stub = type.getKind() == TypeKind.VOID ? ""
                : WATCH + ".stub(" + nameOf(function) + ", " + Json.write(type.toString()) + ")";
        return "if (!" + WATCH + ".enters(" + nameOf(function) + ", new java.lang.Object[] {"
                + String.join(", ", arguments) + "})) {return " + stub + ";}";
    }

    private String exit(Tree function, String result) {
        return "} finally {" + leaving(function, result) + "}";
    }

    private String leaving(Tree function, String result) {
        return WATCH + ".leaves(" + nameOf(function) + ", " + result + ");";
    }

    private String nameOf(Tree function) {
        return Json.write(unit.file + ":" + unit.start(function));
    }

    private static String blankValue(TypeMirror type) {
        if (type.getKind() == TypeKind.BOOLEAN) {
            return "false";
        }
        return type.getKind().isPrimitive() ? "0" : "null";
    }
}
