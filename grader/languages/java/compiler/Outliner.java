package marksheet_java.compiler;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;
import marksheet_java.common.Json;

/**
 * List what each member refers to, by resolved symbol. Members of all classes are keyed `spec.name`. A use of the
 * JDK is given in each way that a ban may name it: `java.util.Arrays.sort`, `Arrays.sort` and `.sort`.
 */
final class Outliner {
    /** This maps kinds of statement and expression to the names that `forbid` and `needs` give them. */
    private static final Map<Tree.Kind, List<String>> CONSTRUCTS = Map.of(
            Tree.Kind.FOR_LOOP, List.of("for", "loop"), Tree.Kind.ENHANCED_FOR_LOOP, List.of("for", "loop"),
            Tree.Kind.WHILE_LOOP, List.of("while", "loop"), Tree.Kind.DO_WHILE_LOOP, List.of("while", "loop"),
            Tree.Kind.IF, List.of("if"), Tree.Kind.CONDITIONAL_EXPRESSION, List.of("if"),
            Tree.Kind.LAMBDA_EXPRESSION, List.of("lambda"), Tree.Kind.TRY, List.of("try"));
    private static final Pattern ADDED = Pattern.compile("(if \\(|true \\? (new )?)?marksheet_java\\.");

    private final String prefix;
    private final Trees trees;
    private final Set<String> supplied;
    private final Map<String, Object> outline = new LinkedHashMap<>();

    /** `supplied` has the supertypes that come of stubs, which the student's class must not be credited with. */
    Outliner(String spec, Trees trees, Set<String> supplied) {
        this.supplied = supplied;
        prefix = spec + ".";
        this.trees = trees;
    }

    Map<String, Object> outline(Binder binder) {
        for (Owner owner : binder.owners) {
            if (!owner.name().equals(Handout.REPLACEMENTS)) {
                add(owner);
            }
        }
        for (Declaration declared : binder.handout.declarations) {
            if (binder.home(declared) != null) {
                alias(declared, binder);
            }
        }
        outline.put(prefix + "*", Json.of("file", "", "line", 1, "uses", List.of(), "inner", Map.of()));
        return outline;
    }

    private void add(Owner owner) {
        Unit unit = owner.unit;
        Map<String, Object> whole = definition(owner.name(), unit, owner.tree);
        whole.put("is_class", true);
        TreePath path = TreePath.getPath(unit.tree, owner.tree);
        for (Tree member : owner.tree.getMembers()) {
            if (member instanceof ClassTree || unit.end(member) < 0
                    || unit.text.startsWith(ClassStubs.MARK, unit.start(member))) {
                continue;
            }
            String name = nameOf(member);
            Map<String, Object> own = name.isEmpty() ? whole : definition(name, unit, member);
            if (own != whole && own.get("file").equals(unit.file)) { // Overloads share one definition.
                own.put("last_line", Math.max(Json.whole(own.get("last_line")), unit.lineAt(unit.end(member) - 1)));
            }
            ModifiersTree modifiers = member instanceof MethodTree ? ((MethodTree) member).getModifiers()
                    : member instanceof VariableTree ? ((VariableTree) member).getModifiers() : null;
            if (own != whole && !Unit.isStatic(modifiers)) { // Whoever makes an object may reach all that it has.
                Json.list(whole.get("uses")).add(List.of(prefix + name, unit.line(member)));
            }
            new Uses(unit, Json.list(own.get("uses"))).scan(new TreePath(path, member), null);
            new Linter(unit, trees, Json.list(own.get("lint_findings"))).scan(new TreePath(path, member), null);
        }
    }

    /** Returns a member's name, or "" for a constructor or a block, which count as part of their class. */
    static String nameOf(Tree member) {
        if (member instanceof MethodTree && !Unit.isConstructor((MethodTree) member)) {
            return ((MethodTree) member).getName().toString();
        }
        return member instanceof VariableTree ? ((VariableTree) member).getName().toString() : "";
    }

    private void alias(Declaration declared, Binder binder) {
        Owner owner = binder.home(declared);
        Tree tree = declared.is("class") ? owner.tree : declared.is("function")
                ? owner.methodsFor(declared).get(0) : owner.fieldFor(declared);
        String spelling = declared.is("class") ? owner.name() : nameOf(tree);
        String path = owner.binaryName.substring(owner.binaryName.lastIndexOf('.') + 1).replace('$', '.');
        String holder = declared.is("class") ? path.substring(0, Math.max(0, path.lastIndexOf('.'))) : path;
        for (String key : declared.isMain() ? List.of(declared.key, "<top>") : List.of(declared.key)) {
            Map<String, Object> alias = definition(key, owner.unit, tree);
            if (!key.equals(spelling)) {
                Json.list(alias.get("uses")).add(List.of(prefix + spelling, owner.unit.line(tree)));
            }
            alias.putAll(Json.of("spelling", spelling, "owner", holder));
            if (declared.is("class")) {
                describeClass(owner, alias);
            }
        }
    }

    /** Adds what `implements`, `private_fields` and a generic declaration are judged by. */
    private void describeClass(Owner owner, Map<String, Object> definition) {
        Unit unit = owner.unit;
        TreePath path = TreePath.getPath(unit.tree, owner.tree);
        List<TypeElement> types = Owner.lineage((TypeElement) trees.getElement(path),
                (heir, base) -> !supplied.contains(ClassStubs.key(heir, base)));
        List<Object> openFields = new ArrayList<>();
        for (VariableTree field : owner.fields()) {
            Set<Modifier> modifiers = trees.getElement(new TreePath(path, field)).getModifiers();
            boolean isConstant = modifiers.contains(Modifier.STATIC) && modifiers.contains(Modifier.FINAL);
            if (!isConstant && !modifiers.contains(Modifier.PRIVATE)) {
                openFields.add(List.of(field.getName().toString(), unit.line(field)));
            }
        }
        definition.putAll(Json.of("file", unit.file, "line", unit.line(owner.tree), "open_fields", openFields,
                "supertypes", types.stream().skip(1).map(type -> type.getSimpleName().toString()).toList(),
                "type_parameters", owner.tree.getTypeParameters().size()));
    }

    private Map<String, Object> definition(String name, Unit unit, Tree tree) {
        return Json.map(outline.computeIfAbsent(prefix + name,
                key -> Json.of("file", unit.file, "line", unit.line(tree),
                "last_line", unit.lineAt(unit.end(tree) - 1), "uses", new ArrayList<>(), "inner", Map.of(),
                "lint_findings", new ArrayList<>())));
    }

    private final class Uses extends TypedScanner {
        private final List<Object> found;

        Uses(Unit unit, List<Object> found) {
            super(unit, Outliner.this.trees);
            this.found = found;
        }

        @Override
        public Void scan(Tree node, Void unused) {
            boolean isName = node instanceof IdentifierTree || node instanceof MemberSelectTree
                    || node instanceof MemberReferenceTree || node instanceof NewClassTree;
            if (isName && unit.end(node) >= 0 && elementOf(node) != null) {
                note(elementOf(node), unit.lineAt(unit.end(node) - 1));
            }
            if (node != null && unit.end(node) >= 0) {
                CONSTRUCTS.getOrDefault(node.getKind(), List.of()).forEach(name -> noteConstruct(name, node));
            }
            return super.scan(node, unused);
        }

        /** Records the use of a construct, unless Guards added it. */
        private void noteConstruct(String name, Tree node) {
            String code = unit.code(node);
            boolean isAddedTry = code.startsWith("try {return") || code.endsWith(Guards.DRAFT + ");}");
            if (!ADDED.matcher(code).lookingAt() && !(name.equals("try") && isAddedTry)) {
                found.add(List.of(name, unit.line(node)));
            }
        }

        private void note(Element element, int line) {
            if (!(element.getEnclosingElement() instanceof TypeElement) || element instanceof TypeElement) {
                return;
            }
            TypeElement owner = (TypeElement) element.getEnclosingElement();
            String name = element.getKind() == ElementKind.CONSTRUCTOR ? "" : element.getSimpleName().toString();
            if (trees.getTree(owner) != null) {
                found.add(List.of(prefix + (name.isEmpty() ? owner.getSimpleName() : name), line));
            } else if (!owner.toString().startsWith("marksheet_java.")) {
                for (String qualifier : List.of(owner.toString(), owner.getSimpleName().toString(), "")) {
                    found.add(List.of(qualifier + "." + name, line));
                }
                if (ReflectionWatcher.reflects(owner + "." + name)) {
                    found.add(List.of("<computed>", line));
                }
            }
        }
    }
}
