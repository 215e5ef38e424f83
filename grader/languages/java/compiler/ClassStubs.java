package marksheet_java.compiler;

import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.ElementFilter;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;
import marksheet_java.common.Names;

/**
 * A class that other problems use may lack one of the handout's methods or interfaces. It is given them here, so that
 * its users compile and can be marked with a stand-in. To the class's own problem they are still missing.
 */
final class ClassStubs {
    /** A stub begins with this and its class's name, by which the runner's Overrides knows it. */
    static final String MARK = "@java.lang.Deprecated(since = \"marksheet ";

    private ClassStubs() {
    }

    static boolean mayApply(Handout handout) {
        return handout.declarations.stream().anyMatch(declared -> declared.isHelper);
    }

    static String key(TypeElement type, CharSequence supertype) {
        return type.getQualifiedName() + " " + supertype;
    }

    /** `tried` collects the stubs, so that one which is cut out again does not keep coming back. */
    static void supply(Repairs repairs, Handout handout, Set<String> tried) throws IOException {
        Javac javac = new Javac(repairs.sources);
        for (Declaration declared : handout.withRole("class")) {
            Binder binder = new Binder(handout, javac.units.values(), 0);
            Owner owner = declared.isHelper ? binder.home(declared) : null;
            // Most classes have it all written out, which shows without the cost of analysis.
            if (owner != null && owner.tree.getKind() != Tree.Kind.INTERFACE
                    && !(unwrittenMethods(handout, declared, owner).isEmpty()
                            && unnamedInterfaces(declared, owner).isEmpty())) {
                complete(repairs, binder, declared, javac, tried);
                javac = new Javac(repairs.sources);
            }
        }
    }

    private static List<Declaration> unwrittenMethods(Handout handout, Declaration declared, Owner owner) {
        return handout.withRole("method").stream()
                .filter(method -> method.ownerKey().equals(declared.key) && owner.methodsFor(method).isEmpty())
                .toList();
    }

    private static List<String> unnamedInterfaces(Declaration declared, Owner owner) {
        List<String> named = owner.tree.getImplementsClause().stream()
                .map(type -> Names.erased(type.toString())).toList();
        return declared.interfaces.stream().map(String.class::cast).filter(text -> !named.contains(Names.erased(text)))
                .toList();
    }

    /** The stubs are kept unless they add errors. */
    private static void complete(Repairs repairs, Binder binder, Declaration declared, Javac javac, Set<String> tried)
            throws IOException {
        Owner owner = binder.home(declared);
        Unit unit = owner.unit;
        List<Declaration> methods = new ArrayList<>(unwrittenMethods(binder.handout, declared, owner));
        List<String> interfaces = new ArrayList<>(unnamedInterfaces(declared, owner));
        int errorCount = javac.analysed().errors().size();
        if (!(javac.trees.getElement(TreePath.getPath(unit.tree, owner.tree)) instanceof TypeElement type)) {
            return;
        }
        for (TypeElement base : Owner.lineage(type, (heir, name) -> true)) {
            interfaces.removeIf(text -> base.getSimpleName().contentEquals(Names.erased(text)));
            ElementFilter.methodsIn(base.getEnclosedElements()).stream()
                    .filter(own -> !own.getModifiers().contains(Modifier.ABSTRACT))
                    .filter(own -> !base.toString().equals("java.lang.Object"))
                    .forEach(own -> methods.removeIf(method -> method.answersTo(own.getSimpleName())));
        }
        if (methods.isEmpty() && interfaces.isEmpty()
                || !tried.add(declared.key + interfaces + methods.stream().map(method -> method.key).toList())) {
            return;
        }
        Edits edits = new Edits(unit.text);
        if (!interfaces.isEmpty()) {
            int nameAt = unit.start(owner.tree) + unit.code(owner.tree.getModifiers()).length();
            String lead = owner.tree.getImplementsClause().isEmpty() ? " implements " : ", ";
            String names = binder.qualifiedStub(String.join(", ", interfaces), owner);
            edits.insert(unit.masked().indexOf('{', nameAt), lead + names);
        }
        methods.forEach(method -> edits.insert(unit.end(owner.tree) - 1, binder.qualifiedStub(stub(method), owner)));
        Map<String, String> trial = new LinkedHashMap<>(repairs.sources);
        trial.put(unit.file, edits.applied());
        Javac completed = new Javac(trial);
        if (completed.errors().isEmpty() && completed.analysed().errors().size() <= errorCount) {
            repairs.sources.putAll(trial);
            interfaces.forEach(text -> repairs.suppliedInterfaces.add(key(type, Names.erased(text))));
        }
    }

    /** Until a stand-in does its job, a method of Object does what it did before. */
    private static String stub(Declaration method) {
        List<String> names = method.parameters.stream().map(Declaration.Slot::name).toList();
        String body = List.of("toString", "equals").contains(method.name)
                ? "return super." + method.name + "(" + String.join(", ", names) + ");"
                : "throw " + Edits.HOOK + ".absent(" + method.number + ");";
        return " " + MARK + method.ownerKey() + "\") public " + method.type + " " + method.name
                + method.parameterList() + " {" + body + "}";
    }
}
