package marksheet_java.compiler;

import com.sun.source.tree.CatchTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import marksheet_java.common.Declaration;
import marksheet_java.common.Json;

/** Put calls of the runner's Hook into the student's source. Unless a plan uses them, they change nothing. */
final class Guards {
    /** This local variable says whether a constructor's body runs only as a draft. */
    static final String DRAFT = "marksheet$draft";
    /**
     * This leaves a constructor early, as Redirects makes a `return` of it. javac allows no real `return` before the
     * final fields are set, and to take their `final` away would hide the student's errors.
     */
    static final String LEAVE = "throw " + Edits.HOOK + ".leave();";
    private static final String HOOK = Edits.HOOK;

    final OpenedFinals finals = new OpenedFinals();
    private final Binder binder;
    private final Map<String, Edits> edits = new LinkedHashMap<>();

    Guards(Binder binder, Collection<Unit> units) {
        this.binder = binder;
        for (Unit unit : units) {
            edits.put(unit.file, new Edits(unit.text));
        }
    }

    Edits editsOf(Unit unit) {
        return edits.get(unit.file);
    }

    Map<String, String> applied() {
        Map<String, String> sources = new LinkedHashMap<>();
        edits.forEach((file, changes) -> sources.put(file, changes.applied()));
        return sources;
    }

    /** This lets a stand-in, or the spec's own version, do the job of a function or of a helper class's method. */
    void guardFunctions() {
        for (Declaration declared : binder.handout.withRole("function")) {
            if (declared.isMain()) {
                continue;
            }
            for (MethodTree method : binder.overloads(declared)) {
                guard(declared, binder.home(declared).unit, method);
            }
        }
        for (Declaration declared : binder.handout.withRole("method")) {
            Declaration holder = binder.handout.find(declared.ownerKey());
            Owner owner = holder.isHelper ? binder.home(holder) : null;
            if (owner == null) {
                continue;
            }
            for (MethodTree method : Binder.overloads(owner, declared)) {
                if (!Unit.isStatic(method.getModifiers())) {
                    guard(declared, owner.unit, method);
                }
            }
        }
    }

    private void guard(Declaration declared, Unit unit, MethodTree method) {
        String self = Unit.isStatic(method.getModifiers()) ? "null" : "this";
        String call = HOOK + ".call(" + declared.number + ", " + self + ", " + arguments(method) + ");";
        boolean isVoid = method.getReturnType().toString().equals("void");
        String condition = HOOK + ".intercepts(" + declared.number + ")";
        editsOf(unit).insert(unit.start(method.getBody()) + 1,
                "if (" + condition + ") {" + (isVoid ? call + "return;" : "return " + call) + "}");
    }

    /** This lets a stand-in do a constructor's job. For a record, that is to store the arguments and no more. */
    void guardConstructors() {
        for (Declaration declared : binder.handout.withRole("class")) {
            Owner owner = binder.home(declared);
            if (!(declared.isRecord || declared.isHelper) || owner == null || owner.tree.getKind() != Tree.Kind.CLASS) {
                continue;
            }
            for (VariableTree field : owner.fields()) {
                if (!Unit.isStatic(field.getModifiers()) && declared.isRecord) {
                    finals.open(owner, field, editsOf(owner.unit));
                }
            }
            for (MethodTree method : owner.methodsFor(declared)) {
                StatementTree chained = owner.unit.chainingCall(method);
                int start = chained == null ? owner.unit.start(method.getBody()) + 1 : owner.unit.end(chained);
                editsOf(owner.unit).insert(start, "if (" + HOOK + ".constructs(" + declared.number + ", this, "
                        + arguments(method) + ")) {" + LEAVE + "}");
                if (!declared.isRecord) {
                    String drafted = HOOK + ".drafted(" + DRAFT + ");"; // To leave skips the `finally`.
                    editsOf(owner.unit).insert(start, "java.lang.Object " + DRAFT + " = " + HOOK + ".draft(); try {")
                            .insert(owner.unit.end(method.getBody()) - 1, "} catch (java.lang.Throwable marksheet$e) {"
                                    + "if (" + HOOK + ".escapes(" + DRAFT + ")) throw marksheet$e;"
                                    + drafted + LEAVE + "} finally {" + drafted + "}");
                }
            }
        }
    }

    /** This lets a check make an object whose constructor does not compile, with its fields' starting values. */
    void openBrokenConstructors() {
        for (Owner owner : binder.owners) {
            for (MethodTree method : owner.methods(Unit::isConstructor)) {
                int thrower = owner.unit.code(method.getBody()).indexOf(Repairs.BROKEN);
                if (thrower >= 0 && owner.tree.getKind() == Tree.Kind.CLASS) {
                    editsOf(owner.unit).insert(owner.unit.start(method.getBody()) + thrower,
                            "if (" + HOOK + ".skipsConstructor()) {" + LEAVE + "}");
                }
            }
        }
    }

    /** This lets a case set each variable, before any field is worked out from it. A constant would be inlined. */
    void openVariables() {
        for (Declaration declared : binder.handout.withRole("variable")) {
            Owner owner = binder.home(declared);
            if (owner == null || owner.tree.getKind() == Tree.Kind.INTERFACE) {
                continue;
            }
            VariableTree field = owner.fieldFor(declared);
            finals.open(owner, field, editsOf(owner.unit));
            if (Unit.isStatic(field.getModifiers()) && owner.isWritten()) {
                editsOf(owner.unit).insert(owner.unit.endOfDeclaration(field, owner.tree.getMembers()),
                        " static {" + HOOK + ".inject(" + declared.number + ");}");
            } else if (!Unit.isStatic(field.getModifiers()) && owner.tree.getKind() == Tree.Kind.CLASS
                    && owner.isWritten()) {
                editsOf(owner.unit).insert(owner.unit.endOfDeclaration(field, owner.tree.getMembers()),
                        " {" + HOOK + ".inject(" + declared.number + ", this);}");
            }
        }
    }

    /** This lets a wrong answer be traced to its `return`, and an answer in a local variable be seen. */
    void watchMethods() {
        for (Owner owner : binder.owners) {
            for (MethodTree method : owner.methods(any -> true)) {
                Declaration declared = null;
                for (Declaration candidate : binder.handout.declarations) {
                    if ((candidate.is("function") || candidate.is("method")) && candidate.answersTo(method.getName())) {
                        declared = candidate;
                    }
                }
                if (declared != null && !declared.isMain()) {
                    if (declared.body.isEmpty()) { // A scenario is on none of the student's lines.
                        noteReturns(owner.unit, method);
                    }
                    continue;
                }
                for (Declaration answer : binder.handout.withRole("answer")) {
                    new AnswerReporter(owner.unit, editsOf(owner.unit), answer, declared != null)
                            .scan(method.getBody(), null);
                }
            }
        }
    }

    private void noteReturns(Unit unit, MethodTree method) {
        String file = Json.write(unit.file);
        new TreeScanner<Void, Void>() {
            @Override
            public Void visitReturn(ReturnTree statement, Void unused) {
                editsOf(unit).insert(unit.start(statement), "try {").insert(unit.end(statement),
                        "} finally {" + HOOK + ".returned(" + file + ", " + unit.line(statement) + ");}");
                return null;
            }

            @Override
            public Void visitLambdaExpression(LambdaExpressionTree lambda, Void unused) {
                return null;
            }

            @Override
            public Void visitClass(ClassTree inner, Void unused) {
                return null;
            }
        }.scan(method.getBody(), null);
    }

    /** Makes each loop report its iterations. Returns the file, first line and last line of each, outer ones first. */
    List<Object> watchLoops(Collection<Unit> units) {
        List<Object> loops = new ArrayList<>();
        for (Unit unit : units) {
            new TreeScanner<Void, Void>() {
                @Override
                public Void scan(Tree node, Void unused) {
                    StatementTree body = Unit.bodyOfLoop(node);
                    if (body != null) {
                        String report = HOOK + ".iterates(" + loops.size() + ")";
                        loops.add(List.of(unit.file, unit.line(node), unit.lineAt(unit.end(node) - 1)));
                        if (body.getKind() == Tree.Kind.BLOCK) {
                            editsOf(unit).insert(unit.start(body) + 1, report + ";");
                        } else {
                            // A bare statement gets no braces, as other edits may close theirs at the same place.
                            editsOf(unit).insert(unit.start(body), "if (" + report + ") throw null; else ");
                        }
                    }
                    return super.scan(node, unused);
                }
            }.scan(unit.tree, null);
        }
        return loops;
    }

    /** Reports each exception that the code catches, as it may be the sandbox's refusal. */
    void watchCatches(Unit unit) {
        new TreeScanner<Void, Void>() {
            @Override
            public Void visitCatch(CatchTree clause, Void unused) {
                if (!clause.getParameter().getName().isEmpty()) {
                    editsOf(unit).insert(unit.start(clause.getBlock()) + 1,
                            HOOK + ".caught(" + clause.getParameter().getName() + ");");
                }
                return super.visitCatch(clause, unused);
            }
        }.scan(unit.tree, null);
    }

    private static String arguments(MethodTree method) {
        List<String> names = new ArrayList<>();
        for (VariableTree parameter : method.getParameters()) {
            names.add(parameter.getName().toString());
        }
        return "new java.lang.Object[] {" + String.join(", ", names) + "}";
    }
}
