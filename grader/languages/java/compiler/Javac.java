package marksheet_java.compiler;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import marksheet_java.common.Libraries;

/** Run the JDK's compiler once, in memory. It only reads the libraries, and runs no one's code. */
final class Javac {
    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
    private static final StandardJavaFileManager JDK = jdkFiles();
    private static final List<String> RUNNER_CLASSES = List.of(
            "Hook", "Watch", "SeededObject", "CallWatch", "BanWatch", "Ties", "Ties$Search", "Rounding", "Devices");
    /** This holds the classes of each package beyond the JDK's. */
    private static final Map<String, List<JavaFileObject>> CLASS_PATH = classPath();
    private static final List<String> OPTIONS = List.of("-proc:none", "-g", "-nowarn", "-Xlint:none",
            "-XDstringConcat=inline", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "1000");

    /** While tests are compiled, this holds the program's class files by their names, in Base64. */
    static Map<String, Object> compiled = Map.of();

    final Map<String, Unit> units = new LinkedHashMap<>();
    final Map<String, byte[]> classes = new LinkedHashMap<>();
    /** This maps the name of each class to the name of its source file. */
    final Map<String, Object> files = new LinkedHashMap<>();
    final Trees trees;
    private final JavacTask task;
    private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    private final Map<URI, String> names = new HashMap<>();
    private final Map<String, String> sources;
    private boolean isAnalysed;

    /** Parses the sources. */
    Javac(Map<String, String> sources) throws IOException {
        this.sources = new LinkedHashMap<>(sources);
        List<JavaFileObject> inputs = new ArrayList<>();
        for (Map.Entry<String, String> source : sources.entrySet()) {
            inputs.add(new Source(inputs.size(), source.getKey(), source.getValue()));
            names.put(inputs.get(inputs.size() - 1).toUri(), source.getKey());
        }
        task = (JavacTask) COMPILER.getTask(Writer.nullWriter(), new Memory(), diagnostics, OPTIONS, null, inputs);
        trees = Trees.instance(task);
        for (CompilationUnitTree tree : task.parse()) {
            String file = names.get(tree.getSourceFile().toUri());
            units.put(file, new Unit(file, sources.get(file), tree, trees.getSourcePositions()));
        }
    }

    Javac analysed() throws IOException {
        task.analyze();
        isAnalysed = true;
        return this;
    }

    /** Analyses the sources if they parse, and returns whether they have no error. */
    boolean compiles() throws IOException {
        return errors().isEmpty() && analysed().errors().isEmpty();
    }

    void generate() throws IOException {
        task.generate();
    }

    Types types() {
        return task.getTypes();
    }

    Elements elements() {
        return task.getElements();
    }

    /** Return what the one abstract method of a functional interface returns, or null for any other type. */
    TypeMirror resultOfFunction(TypeMirror type) {
        if (type == null || type.getKind() != TypeKind.DECLARED) {
            return null;
        }
        TypeElement owner = (TypeElement) ((DeclaredType) type).asElement();
        for (ExecutableElement method : ElementFilter.methodsIn(task.getElements().getAllMembers(owner))) {
            boolean isFromObject = method.toString().matches("equals\\(java.lang.Object\\)|(toString|hashCode)\\(\\)");
            if (method.getModifiers().contains(Modifier.ABSTRACT) && !isFromObject) {
                return ((ExecutableType) task.getTypes().asMemberOf((DeclaredType) type, method)).getReturnType();
            }
        }
        return null;
    }

    List<CompileError> errors() {
        List<CompileError> errors = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> diagnostic : diagnostics.getDiagnostics()) {
            if (diagnostic.getKind() != Diagnostic.Kind.ERROR) {
                continue;
            }
            String message = diagnostic.getMessage(Locale.ROOT).replaceAll("\\s*\n\\s*", "; ").replaceAll(" +", " ")
                    .replaceAll("; location: .*|\\bjava\\.(lang|util)\\.(?=[A-Z])", "").replace(";;", ";");
            if (diagnostic.getSource() == null) {
                throw new IllegalStateException(message);
            }
            String file = names.get(diagnostic.getSource().toUri());
            int position = (int) Math.max(0, diagnostic.getPosition());
            int column = position - sources.get(file).lastIndexOf('\n', position - 1);
            CompileError error = new CompileError(file, position, (int) Math.max(1, diagnostic.getLineNumber()),
                    column, diagnostic.getCode(), message, CompileError.Excuse.NONE);
            boolean isNewer = isAnalysed ? NewerUses.explain(error, units.get(file), task)
                    : NewerSyntax.explains(error, units.get(file).masked());
            errors.add(isNewer ? error.excused(CompileError.Excuse.NEWER_JAVA) : error);
        }
        return errors;
    }

    private static StandardJavaFileManager jdkFiles() {
        StandardJavaFileManager manager = COMPILER.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        try {
            manager.setLocation(StandardLocation.CLASS_PATH, List.of());
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return manager;
    }

    private static Map<String, List<JavaFileObject>> classPath() {
        List<String> paths = new ArrayList<>(Libraries.names());
        RUNNER_CLASSES.forEach(name -> paths.add("marksheet_java/runner/" + name + ".class"));
        Map<String, List<JavaFileObject>> packages = new HashMap<>();
        for (String path : paths) {
            if (path.endsWith(".class")) {
                String name = path.substring(0, Math.max(0, path.lastIndexOf('/'))).replace('/', '.');
                packages.computeIfAbsent(name, key -> new ArrayList<>()).add(new ClassFile(path));
            }
        }
        return packages;
    }

    private static final class Source extends SimpleJavaFileObject {
        private final String text;

        /** A file with no class of its own is named after itself, so the name must be one that Java takes. */
        Source(int number, String file, String text) {
            super(URI.create("memory:/" + number + "/" + file.replaceAll(".*/|\\..*", "")
                    .replaceAll("\\W|^(?=\\d)|^$", "X")
                    + ".java"), Kind.SOURCE);
            this.text = text;
        }

        @Override
        public CharSequence getCharContent(boolean ignoresErrors) {
            return text;
        }

        /** An LMS or a browser may have renamed the file. */
        @Override
        public boolean isNameCompatible(String name, Kind wanted) {
            return wanted == Kind.SOURCE && !name.endsWith("-info");
        }
    }

    /** This is a class of a library, or of the runner. */
    private static final class ClassFile extends SimpleJavaFileObject {
        private static final URI NOWHERE = URI.create("memory:/library.class");

        private final String path;

        ClassFile(String path) {
            super(NOWHERE, Kind.CLASS);
            this.path = path;
        }

        String binaryName() {
            return path.substring(0, path.lastIndexOf('.')).replace('/', '.');
        }

        @Override
        public String getName() {
            return path;
        }

        @Override
        public InputStream openInputStream() {
            String own = (String) compiled.get(binaryName());
            byte[] code = own == null ? Libraries.read(path) : Base64.getDecoder().decode(own);
            return code == null ? ClassLoader.getSystemResourceAsStream(path) : new ByteArrayInputStream(code);
        }
    }

    private final class Memory extends ForwardingJavaFileManager<StandardJavaFileManager> {
        Memory() {
            super(JDK);
        }

        @Override
        public Iterable<JavaFileObject> list(Location place, String name, Set<JavaFileObject.Kind> kinds,
                boolean recurses)
                throws IOException {
            if (place == StandardLocation.CLASS_PATH && kinds.contains(JavaFileObject.Kind.CLASS)) {
                List<JavaFileObject> found = new ArrayList<>(CLASS_PATH.getOrDefault(name, List.of()));
                for (String own : compiled.keySet()) {
                    if (own.substring(0, Math.max(0, own.lastIndexOf('.'))).equals(name)) {
                        found.add(new ClassFile(own.replace('.', '/') + ".class"));
                    }
                }
                return found;
            }
            return super.list(place, name, kinds, recurses);
        }

        @Override
        public String inferBinaryName(Location place, JavaFileObject file) {
            return file instanceof ClassFile own ? own.binaryName() : super.inferBinaryName(place, file);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind,
                FileObject source) {
            return new SimpleJavaFileObject(URI.create("memory:/output.class"), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return new ByteArrayOutputStream() {
                        @Override
                        public void close() {
                            classes.put(name, toByteArray());
                            files.put(name, names.get(source.toUri()));
                        }
                    };
                }
            };
        }
    }
}
