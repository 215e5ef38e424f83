package marksheet_java.compiler;

import com.sun.source.tree.IdentifierTree;
import com.sun.source.util.TreePathScanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import marksheet_java.common.Handout;
import marksheet_java.common.Json;
import marksheet_java.common.Libraries;

/** Compile a program's `TestSuite` against its classes, into the `CompiledTests` of protocol/replies.py. */
final class SuiteBuild {
    private final Map<String, Object> suite;
    private final Map<String, Object> code;
    private final Map<String, Object> ownClasses;
    private final Repairs repairs;
    private final Set<String> names = new TreeSet<>();
    private CompileError shadowing;

    /** `code` is the compiled program, and `earlier` says what was cut out of it. */
    SuiteBuild(Map<String, Object> suite, Map<String, Object> code, Repairs earlier) {
        this.suite = suite;
        this.code = code;
        ownClasses = Json.map(code.get("classes"));
        Map<String, String> sources = new LinkedHashMap<>();
        Json.map(suite.get("sources")).forEach((file, text) -> sources.put(file, (String) text));
        repairs = earlier.forTests(sources);
    }

    Map<String, Object> reply(String api) throws IOException {
        List<Object> expected = Json.list(suite.get("classes"));
        ownClasses.keySet().removeIf(name -> !expected.contains(name.split("\\$")[0])
                && Libraries.read(name.replace('.', '/') + ".class") != null);
        code.put("uses_files", true);
        if (api.equals(suite.get("known_api"))) {
            return null;
        }
        Javac.compiled = ownClasses;
        try {
            Map<String, Object> reply = compile();
            reply.put("api", api);
            return reply;
        } finally {
            Javac.compiled = Map.of();
        }
    }

    private Map<String, Object> compile() throws IOException {
        int ownErrors = repairs.errors.size();
        Javac javac = new Javac(repairs.sources);
        if (!javac.compiles()) {
            Handout none = new Handout(Json.of("holder", ""));
            SyntaxMender.mend(repairs, none);
            TypeMender.mend(repairs, none);
            javac = new Javac(repairs.sources).analysed();
        }
        for (Unit unit : javac.units.values()) {
            findNames(unit, javac);
        }
        javac.generate();
        Map<String, Object> classes = new LinkedHashMap<>();
        javac.classes.forEach((name, data) -> classes.put(name, Base64.getEncoder().encodeToString(data)));
        List<Object> faults = new ArrayList<>(repairs.errors.stream().map(CompileError::asFault).toList());
        Map<String, Object> removed = new LinkedHashMap<>();
        repairs.removed.forEach((name, number) -> removed.put(name, faults.get(number)));
        code.put("errors", faults);
        return Json.of("classes", classes, "files", javac.files, "names", names, "removed", removed,
                "errors", faults.subList(ownErrors, faults.size()),
                "shadowing", shadowing == null ? null : shadowing.asFault());
    }

    /**
     * Notes each plain name in the tests that means something of the program's. If one does not mean the reference's
     * when they are compiled with that, the student has hidden a name such as `Assertions` or `assertEquals`.
     */
    private void findNames(Unit unit, Javac javac) {
        new TreePathScanner<Void, Void>() {
            @Override
            public Void visitIdentifier(IdentifierTree identifier, Void unused) {
                String name = identifier.getName().toString();
                boolean isWritten = unit.end(identifier) >= 0 && !name.equals("super") && !name.equals("this");
                if (isWritten && isOwn(javac.trees.getElement(getCurrentPath()), javac)) {
                    names.add(name);
                    if (suite.get("names") != null && !Json.list(suite.get("names")).contains(name)) {
                        shadowing = new CompileError(unit.file, 0, unit.line(identifier), 1, "", "your " + name
                                + " hides one that the tests use, so give it another name", CompileError.Excuse.NONE);
                    }
                }
                return null;
            }
        }.scan(unit.tree, null);
    }

    private boolean isOwn(Element element, Javac javac) {
        Element top = element;
        while (top != null && top.getEnclosingElement() != null
                && top.getEnclosingElement().getKind() != ElementKind.PACKAGE) {
            top = top.getEnclosingElement();
        }
        return top != null && ownClasses.containsKey(top.toString()) && javac.trees.getTree(top) == null;
    }
}
