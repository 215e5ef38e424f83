package marksheet_java.compiler;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import marksheet_java.common.Declaration;

/** A class that is declared at the top of a file or inside another. */
final class Owner {
    final Unit unit;
    final ClassTree tree;
    final String binaryName;

    private Owner(Unit unit, ClassTree tree, String binaryName) {
        this.unit = unit;
        this.tree = tree;
        this.binaryName = binaryName;
    }

    /** Each comes before those that are inside it. */
    static List<Owner> allIn(Collection<Unit> units) {
        List<Owner> found = new ArrayList<>();
        for (Unit unit : units) {
            ExpressionTree name = unit.tree.getPackageName();
            collect(unit, unit.tree.getTypeDecls(), name == null ? "" : name + ".", found);
        }
        return found;
    }

    private static void collect(Unit unit, List<? extends Tree> members, String prefix, List<Owner> found) {
        for (Tree each : members) {
            if (each instanceof ClassTree) {
                Owner owner = new Owner(unit, (ClassTree) each, prefix + ((ClassTree) each).getSimpleName());
                found.add(owner);
                collect(unit, owner.tree.getMembers(), owner.binaryName + "$", found);
            }
        }
    }

    String name() {
        return tree.getSimpleName().toString();
    }

    /** False of the class that JDK 25 puts round a file of bare methods. */
    boolean isWritten() {
        return Pattern.compile("\\b(class|enum|record|interface)\\s+" + Pattern.quote(name())).matcher(unit.masked())
                .find();
    }

    /** Those that the student wrote, with a body. */
    List<MethodTree> methods(Predicate<MethodTree> isWanted) {
        List<MethodTree> found = new ArrayList<>();
        for (Tree each : tree.getMembers()) {
            if (each instanceof MethodTree && ((MethodTree) each).getBody() != null && unit.end(each) >= 0
                    && isWanted.test((MethodTree) each)) {
                found.add((MethodTree) each);
            }
        }
        return found;
    }

    List<MethodTree> methodsFor(Declaration declared) {
        return methods(each -> declared.is("class") ? Unit.isConstructor(each) : declared.answersTo(each.getName()));
    }

    List<VariableTree> fields() {
        List<VariableTree> found = new ArrayList<>();
        for (Tree each : tree.getMembers()) {
            if (each instanceof VariableTree) {
                found.add((VariableTree) each);
            }
        }
        return found;
    }

    /** Null if there is none. The exact spelling comes first. */
    VariableTree fieldFor(Declaration declared) {
        VariableTree found = null;
        for (VariableTree each : fields()) {
            if (each.getName().contentEquals(declared.name) || found == null && declared.answersTo(each.getName())) {
                found = each;
            }
        }
        return found;
    }

    /** Whether it has the function or the variable, or is the class. */
    boolean has(Declaration declared) {
        if (declared.is("class")) {
            return declared.answersTo(name());
        }
        return declared.is("function") ? !methodsFor(declared).isEmpty() : fieldFor(declared) != null;
    }
}
