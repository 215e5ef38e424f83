package marksheet_java.compiler;

import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.util.ElementFilter;

/**
 * A class may lack a method that its interface or base leaves abstract. It is given one that reports the error, so
 * that code which uses the class by that type still compiles. The class is not credited with the type.
 */
final class AbstractMethodMender {
    private final Repairs repairs;
    private final Set<String> tried = new HashSet<>();

    AbstractMethodMender(Repairs repairs) {
        this.repairs = repairs;
    }

    static boolean mends(CompileError error) {
        return error.code().equals("compiler.err.does.not.override.abstract");
    }

    /** Completes a class, unless that has been tried, and returns whether it did. */
    boolean complete(Owner owner, int number, Javac javac, Edits edits) {
        TreePath path = TreePath.getPath(owner.unit.tree, owner.tree);
        if (!tried.add(owner.binaryName) || !(javac.trees.getElement(path) instanceof TypeElement type)) {
            return false;
        }
        List<ExecutableElement> lacking = unimplemented(type, javac);
        Map<String, String> stubs = new LinkedHashMap<>(); // Two interfaces may ask for one method.
        for (ExecutableElement method : lacking) {
            ExecutableType form = (ExecutableType) javac.types().asMemberOf((DeclaredType) type.asType(), method);
            stubs.putIfAbsent(method.getSimpleName() + form.getParameterTypes().toString(),
                    header(method.getSimpleName(), form) + " {" + Repairs.thrower(number) + "}");
        }
        for (TypeElement base : Owner.lineage(type, (heir, name) -> true)) {
            if (Owner.lineage(base, (heir, name) -> true).stream()
                    .anyMatch(holder -> lacking.stream().anyMatch(holder.getEnclosedElements()::contains))) {
                repairs.suppliedInterfaces.add(ClassStubs.key(type, base.getSimpleName()));
            }
        }
        // The semicolon ends an enum's constants.
        edits.insert(owner.unit.end(owner.tree) - 1, ";" + String.join("", stubs.values()));
        return true;
    }

    private static List<ExecutableElement> unimplemented(TypeElement type, Javac javac) {
        List<ExecutableElement> methods = Owner.lineage(type, (heir, name) -> true).stream()
                .flatMap(base -> ElementFilter.methodsIn(base.getEnclosedElements()).stream()).toList();
        return methods.stream().filter(method -> method.getModifiers().contains(Modifier.ABSTRACT)
                && methods.stream().noneMatch(other -> javac.elements().overrides(other, method, type))).toList();
    }

    private static String header(CharSequence name, ExecutableType form) {
        List<String> parameters = new ArrayList<>();
        for (TypeMirror parameter : form.getParameterTypes()) {
            parameters.add(parameter + " argument" + parameters.size());
        }
        String variables = form.getTypeVariables().isEmpty() ? "" : form.getTypeVariables().stream()
                .map(AbstractMethodMender::declaration).collect(Collectors.joining(", ", "<", "> "));
        return " public " + variables + form.getReturnType() + " " + name + "(" + String.join(", ", parameters) + ")";
    }

    private static String declaration(TypeVariable variable) {
        return variable + " extends " + variable.getUpperBound();
    }
}
