package marksheet_java.compiler;

import com.sun.source.util.Trees;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;
import marksheet_java.common.Json;
import marksheet_java.common.Libraries;
import marksheet_java.common.Redirects;

/** Compile one program's source into the reply `Built` of protocol/replies.py. */
final class Build {
    private static final String REPLACEMENTS_FILE = "/" + Handout.REPLACEMENTS + ".java";
    private static final Pattern FILE_WORDS = Pattern.compile("File|Path|PrintWriter|PrintStream|Formatter|Resource");

    private final Map<String, Object> program;
    private final Map<String, Object> loading;
    private final Handout handout;
    private final Repairs repairs;
    private final Map<String, Object> reply = Json.of("kind", "built");
    /** This is empty unless JUnit is to run the program. */
    private final Map<String, Object> suite;
    private String api;
    private CompileError obstacle;
    private List<Object> loops;

    Build(Map<String, Object> program) {
        this.program = program;
        loading = Json.map(program.get("loading"));
        suite = Json.map(program.get("suite"));
        handout = new Handout(Json.map(program.get("handout")));
        Map<String, String> sources = new LinkedHashMap<>();
        sources.put((String) program.get("main"), "");
        Json.map(program.get("sources")).forEach((file, text) -> sources.put(file, (String) text));
        repairs = new Repairs(sources);
    }

    Map<String, Object> reply() throws IOException {
        compileProgram();
        if (!suite.isEmpty() && !reply.containsKey("breakdown")) {
            reply.put("tests", new SuiteBuild(suite, Json.map(reply.get("code")), repairs).reply(api));
        }
        return reply;
    }

    /** Most programs compile, so they are first tried with the guards in. Errors are only ever sought without. */
    private void compileProgram() throws IOException {
        if (Json.flag(loading.get("mends"))) {
            CommentMender.mend(repairs, handout);
        }
        TestCode.removeFrom(repairs, handout);
        boolean suppliesStubs = ClassStubs.mayApply(handout) && Json.flag(loading.get("mends"));
        if (Scripts.areIn(handout) || suppliesStubs) {
            SyntaxMender.mend(repairs, handout);
        }
        if (suppliesStubs) {
            ClassStubs.supply(repairs, handout, new HashSet<>());
        }
        if (Scripts.areIn(handout)) {
            Scripts.add(repairs, handout);
        }
        if (repairs.errors.isEmpty()
                && (Json.flag(program.get("is_reference")) && compileWatched() || compile(repairs.sources, true))) {
            return;
        }
        SyntaxMender.mend(repairs, handout);
        TypeMender.mend(repairs, handout);
        List<Object> skipped = new ArrayList<>();
        List<CompileError> reported = repairs.errors.stream()
                .filter(CompileError::isInOwnCode).distinct().toList();
        for (CompileError error : reported) {
            skipped.add(List.of(error.file(), error.line(), error.asFault()));
        }
        reply.put("skipped", skipped);
        if (!compile(repairs.sources, true) && !compile(repairs.sources, false)) {
            reply.put("breakdown", obstacle.file() + ", line " + obstacle.line() + ": " + obstacle.message());
        }
        if (!reported.isEmpty() && !Json.flag(loading.get("mends"))) {
            reply.put("fault", reported.get(0).asFault());
        }
    }

    private boolean compileWatched() throws IOException {
        Javac javac = new Javac(repairs.sources);
        if (!javac.compiles()) {
            return false;
        }
        reply.put("mutations", Mutator.mutations(javac));
        reply.put("turning_ties", changedFiles(javac, TieSites::rewritten));
        reply.put("pushing_roundings", changedFiles(javac, RoundingSites::rewritten));
        Map<String, String> watched = new LinkedHashMap<>();
        javac.units.forEach((file, unit) -> watched.put(file, Watcher.watched(unit, javac.trees)));
        return compile(watched, true);
    }

    private Map<String, String> changedFiles(Javac javac, BiFunction<Unit, Trees, String> rewriter) {
        Map<String, String> changed = new LinkedHashMap<>();
        javac.units.forEach((file, unit) -> changed.put(file, rewriter.apply(unit, javac.trees)));
        changed.entrySet().removeAll(repairs.sources.entrySet());
        return changed;
    }

    /** Unless `inFull`, only the functions are guarded: the other edits could break an unusual program. */
    private boolean compile(Map<String, String> sources, boolean inFull) throws IOException {
        Javac parsed = new Javac(sources);
        if (hasError(parsed)) {
            return false;
        }
        Binder binder = new Binder(handout, parsed.units.values(), Json.whole(loading.get("entry")));
        Guards guards = new Guards(binder, parsed.units.values());
        Map<String, String> guarded = guarded(parsed, binder, guards, inFull);
        if (!handout.replacements.isEmpty()) {
            guarded.put(REPLACEMENTS_FILE, replacements());
        }
        Javac javac = new Javac(guarded);
        if (hasError(javac) || hasError(javac.analysed()) || !guards.finals.areRespectedIn(javac)) {
            return false;
        }
        Binder typed = new Binder(handout, javac.units.values(), Json.whole(loading.get("entry")));
        Outliner outliner = new Outliner((String) program.get("name"), javac.trees, repairs.suppliedInterfaces);
        reply.put("outline", outliner.outline(typed));
        api = suite.isEmpty() ? "" : Api.of(javac, Json.map(suite.get("sources")).values());
        javac = withWatch(javac);
        javac.generate();
        reply.put("code", code(javac, binder));
        return !hasError(javac);
    }

    /** Return the analysed program with the loading's watch compiled in, if it has one and that can be done. */
    private Javac withWatch(Javac javac) throws IOException {
        Object watch = loading.getOrDefault("watches", "");
        if (watch.equals("")) {
            return javac;
        }
        Map<String, String> sources = new LinkedHashMap<>();
        javac.units.forEach((file, unit) -> sources.put(file,
                watch.equals("calls") ? CallWatcher.watched(unit, javac) : ReflectionWatcher.watched(unit, javac)));
        Javac watched = new Javac(sources);
        boolean hasErrors = !watched.compiles();
        reply.put("is_unwatched", hasErrors);
        return hasErrors ? javac : watched;
    }

    private boolean hasError(Javac javac) {
        List<CompileError> errors = javac.errors();
        obstacle = errors.isEmpty() ? obstacle : errors.get(0);
        return !errors.isEmpty();
    }

    private Map<String, String> guarded(Javac parsed, Binder binder, Guards guards, boolean inFull) {
        Map<String, Object> topLevel = Json.of("entries", binder.mains.size());
        topLevel.put("has_guarded_setup", !handout.withRole("answer").isEmpty() && !binder.mains.isEmpty());
        reply.put("top_level", topLevel);
        guards.guardFunctions();
        loops = inFull ? guards.watchLoops(parsed.units.values()) : List.of();
        Owner main = binder.home(handout.find("main"));
        if (main != null) {
            StartingValues values = new StartingValues(handout, main, this::startsWithSomething);
            topLevel.put("starting_values", values.places());
            if (!Json.list(loading.get("skip")).isEmpty()) {
                values.leaveOut(guards.editsOf(main.unit));
            }
        }
        if (inFull) {
            guards.guardConstructors();
            guards.openBrokenConstructors();
            guards.openVariables();
            guards.watchMethods();
            StandardStreams.redirect(parsed.units.values(), guards);
            for (Unit unit : parsed.units.values()) {
                guards.watchCatches(unit);
                new Seeding(binder, unit, guards.editsOf(unit), suite.isEmpty()).apply();
            }
        }
        return guards.applied();
    }

    private boolean startsWithSomething(Declaration variable) {
        String value = Json.write(Json.map(program.get("variables")).get(variable.key));
        return !value.equals("[]") && !value.matches("\\{\"flat\":\\[\\{[^{}]*\"size\":0}]}");
    }

    private String replacements() {
        StringBuilder code = new StringBuilder("import java.util.*; import java.util.stream.*;\n");
        code.append("class ").append(Handout.REPLACEMENTS).append(" {\n");
        handout.replacements.forEach((key, expression) -> {
            Declaration declared = handout.find(key);
            code.append("static ").append(declared.type).append(' ').append(declared.name)
                    .append(declared.parameterList()).append(" {")
                    .append(declared.type.equals("void") ? "" : "return ").append(expression).append(";}\n");
        });
        return code.append('}').toString();
    }

    /** Returns the classes and the facts about them that the runner's Program reads. */
    private Map<String, Object> code(Javac javac, Binder binder) {
        Map<String, Object> classes = new LinkedHashMap<>();
        javac.classes.forEach((name, data) ->
                classes.put(name, Base64.getEncoder().encodeToString(Redirects.applied(data))));
        javac.files.values().removeIf(REPLACEMENTS_FILE::equals);
        Map<String, Object> homes = new LinkedHashMap<>();
        for (Declaration declared : handout.declarations) {
            homes.put(declared.key, binder.home(declared) == null ? null : binder.home(declared).binaryName);
        }
        boolean usesFiles = Libraries.exist()
                || repairs.sources.values().stream().anyMatch(text -> FILE_WORDS.matcher(text).find());
        return Json.of("classes", classes, "files", javac.files, "homes", homes, "builder", homes.get("main"),
                "errors", repairs.errors.stream().map(CompileError::asFault).toList(), "lost", repairs.lost(handout),
                "uses_files", usesFiles, "hashes_arrays", Seeding.hashesArrays(binder), "loops", loops);
    }
}
