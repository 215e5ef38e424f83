package marksheet_java.compiler;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;

/** Hold the student's files as they are mended, and record what was cut out of them. */
final class Repairs {
    /** This begins the statement that takes the place of a body which was cut out. */
    static final String BROKEN = "throw " + Edits.HOOK + ".broken(";
    private static final Pattern DECLARED = Pattern.compile(
            "\\b(?:class|enum|record|interface)\\s+(\\w+)|(\\w+)\\s*\\([^;()]*\\)\\s*\\{");

    final Map<String, String> sources;
    final List<CompileError> errors = new ArrayList<>();
    /** This maps each name whose declaration was cut out to the number of the error that caused the cut. */
    final Map<String, Integer> removed = new LinkedHashMap<>();
    /** This has the supertypes that the student's classes have only through stubs, by `ClassStubs.key`. */
    final Set<String> suppliedInterfaces = new HashSet<>();
    final Set<String> filesWithTests = new HashSet<>();
    boolean isOfTests;
    /** This numbers the error, if any, that cut out a whole file of newer Java. It may explain all later errors. */
    private Integer unreadFile;

    Repairs(Map<String, String> sources) {
        this.sources = new LinkedHashMap<>(sources);
    }

    /** Returns the repairs of a course's tests, whose errors may come of what was cut out here. */
    Repairs forTests(Map<String, String> tests) {
        Repairs later = new Repairs(tests);
        later.errors.addAll(errors);
        later.removed.putAll(removed);
        later.unreadFile = unreadFile;
        later.isOfTests = true;
        return later;
    }

    /** Records an error and returns its number. One that an earlier cut caused gets the earlier number. */
    int note(CompileError error) {
        String name = error.unknownName();
        if (!name.isEmpty() && removed.containsKey(name)) {
            return removed.get(name);
        }
        errors.add(judged(error));
        return errors.size() - 1;
    }

    /** Returns the error, or the earlier one that may have caused it, with any excuse that it has. */
    CompileError judged(CompileError error) {
        if (unreadFile != null) {
            return errors.get(unreadFile);
        }
        boolean isAssertion = filesWithTests.contains(error.file()) && TestCode.explains(error);
        return isAssertion ? error.excused(CompileError.Excuse.TEST_LIBRARY) : error;
    }

    static String thrower(int error) {
        return BROKEN + error + ");";
    }

    void removeFile(CompileError error) {
        int number = note(error);
        Matcher declared = DECLARED.matcher(Edits.masked(sources.get(error.file())));
        while (declared.find()) {
            removed.putIfAbsent(declared.group(declared.group(1) == null ? 2 : 1), number);
        }
        sources.put(error.file(), "");
        if (error.needsNewerJava()) {
            unreadFile = number;
        }
    }

    /** Maps each of the spec's names that was cut out to the number of the error that caused the cut. */
    Map<String, Object> lost(Handout handout) {
        Map<String, Object> lost = new LinkedHashMap<>();
        for (Declaration declared : handout.declarations) {
            if (unreadFile != null) {
                lost.put(declared.key, unreadFile);
            }
            removed.forEach((name, error) -> {
                if (declared.answersTo(name)) {
                    lost.put(declared.key, error);
                }
            });
        }
        return lost;
    }
}
