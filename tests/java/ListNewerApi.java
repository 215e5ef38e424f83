import com.sun.source.util.JavacTask;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.ModuleElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.tools.ToolProvider;

/**
 * Prints the table of the compiler's NewerApi: what each release since 17 added to java.base, by the JDK's own record
 * of its earlier releases. Run it with the newest JDK, as `java ListNewerApi.java`.
 */
public final class ListNewerApi {
    private static final int OLDEST = 17;
    private static final int WIDTH = 105;

    private final JavacTask task;
    /** The members of the module, of each package and of each type, with those that are inherited. */
    private final Map<String, Set<String>> members = new TreeMap<>(Map.of("java.base", new TreeSet<>()));
    private final Map<String, List<String>> supertypes = new TreeMap<>();

    private ListNewerApi(int release) {
        List<String> options = List.of("--release", String.valueOf(release));
        task = (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(null, null, null, options, null, null);
        task.getElements().getTypeElement("java.lang.Object");
        ModuleElement base = task.getElements().getModuleElement("java.base");
        for (ModuleElement.ExportsDirective exported : ElementFilter.exportsIn(base.getDirectives())) {
            if (exported.getTargetModules() == null && exported.getPackage().toString().startsWith("java.")) {
                members.get("java.base").add(exported.getPackage().toString());
                addMembers(exported.getPackage());
            }
        }
    }

    public static void main(String[] args) {
        ListNewerApi latest = new ListNewerApi(Runtime.version().feature());
        ListNewerApi oldest = new ListNewerApi(OLDEST);
        ListNewerApi before = oldest;
        for (int release = OLDEST + 1; release <= Runtime.version().feature(); release++) {
            ListNewerApi after = new ListNewerApi(release);
            for (String owner : oldest.members.keySet()) {
                Set<String> added = after.addedSince(before, owner);
                added.retainAll(latest.membersOf(owner));
                for (String supertype : oldest.supertypes.getOrDefault(owner, List.of())) {
                    added.removeAll(after.addedSince(before, supertype));
                }
                print(release + " " + owner, shortened(added, oldest.membersOf(owner)));
            }
            before = after;
        }
    }

    private Set<String> membersOf(String owner) {
        return members.getOrDefault(owner, Set.of());
    }

    private Set<String> addedSince(ListNewerApi before, String owner) {
        Set<String> added = new TreeSet<>(membersOf(owner));
        added.removeAll(before.membersOf(owner));
        return added;
    }

    /** Drops the parameters' types, except from an overload that only they tell from an old one. */
    private static Set<String> shortened(Set<String> added, Set<String> old) {
        Set<String> names = new TreeSet<>();
        for (String member : added) {
            String head = member.replaceAll("\\(.*", "");
            names.add(old.stream().anyMatch(other -> other.startsWith(head + "(")) ? member : head);
        }
        return names;
    }

    private static void print(String head, Set<String> names) {
        String line = "";
        for (String name : names) {
            if (!line.isEmpty() && (head + line + name).length() > WIDTH) {
                System.out.println(head + line);
                line = "";
            }
            line += " " + name;
        }
        if (!line.isEmpty()) {
            System.out.println(head + line);
        }
    }

    private void addMembers(Element owner) {
        Set<String> names = members.computeIfAbsent(owner.toString(), key -> new TreeSet<>());
        List<? extends Element> all = owner.getEnclosedElements();
        if (owner instanceof TypeElement type) {
            all = task.getElements().getAllMembers(type);
            supertypes.put(type.toString(),
                    task.getTypes().directSupertypes(type.asType()).stream().map(this::erased).toList());
        }
        for (Element member : all) {
            if (!member.getModifiers().contains(Modifier.PUBLIC)) {
                continue;
            }
            names.add(member.getSimpleName() + (member instanceof ExecutableElement method ? parameters(method) : ""));
            if (member instanceof TypeElement && member.getEnclosingElement().equals(owner)) {
                addMembers(member);
            }
        }
    }

    private String parameters(ExecutableElement method) {
        return "/" + method.getParameters().size() + method.getParameters().stream()
                .map(parameter -> erased(parameter.asType()).replaceAll(".*\\.", ""))
                .collect(Collectors.joining(",", "(", ")"));
    }

    private String erased(TypeMirror type) {
        return task.getTypes().erasure(type).toString().replace("...", "[]");
    }
}
