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

/** The student's files as they are mended, and what was cut out of them. */
final class Damage {
    private static final Pattern DECLARED = Pattern.compile(
            "\\b(?:class|enum|record|interface)\\s+(\\w+)|(\\w+)\\s*\\([^;()]*\\)\\s*\\{");

    final Map<String, String> sources;
    final List<Flaw> flaws = new ArrayList<>();
    /** For each name that went with its declaration, the number of the flaw that took it. */
    final Map<String, Integer> removed = new LinkedHashMap<>();
    final Set<String> filesWithTests = new HashSet<>();
    /** The number of a flaw that took a whole file of newer Java. Whatever is then wrong or absent may come of it. */
    private Integer unreadFile;

    Damage(Map<String, String> sources) {
        this.sources = new LinkedHashMap<>(sources);
    }

    /** An error that only comes of an earlier removal counts as that earlier one. */
    int note(Flaw flaw) {
        Matcher symbol = Pattern.compile("symbol: \\w+ (\\w+)").matcher(flaw.message());
        if (symbol.find() && removed.containsKey(symbol.group(1))) {
            return removed.get(symbol.group(1));
        }
        flaws.add(judged(flaw));
        return flaws.size() - 1;
    }

    /** Returns the flaw, or the earlier one that may have caused it, with any excuse that it has. */
    Flaw judged(Flaw flaw) {
        if (unreadFile != null) {
            return flaws.get(unreadFile);
        }
        boolean isAssertion = filesWithTests.contains(flaw.file()) && TestCode.explains(flaw);
        return isAssertion ? flaw.excused(Flaw.Excuse.TEST_LIBRARY) : flaw;
    }

    static String thrower(int flaw) {
        return "throw " + Edits.HOOK + ".broken(" + flaw + ");";
    }

    void removeFile(Flaw flaw) {
        int number = note(flaw);
        Matcher declared = DECLARED.matcher(Edits.masked(sources.get(flaw.file())));
        while (declared.find()) {
            removed.putIfAbsent(declared.group(declared.group(1) == null ? 2 : 1), number);
        }
        sources.put(flaw.file(), "");
        if (flaw.needsNewerJava()) {
            unreadFile = number;
        }
    }

    /** By the spec's name. */
    Map<String, Object> lost(Handout handout) {
        Map<String, Object> lost = new LinkedHashMap<>();
        for (Declaration each : handout.declarations) {
            if (unreadFile != null) {
                lost.put(each.key, unreadFile);
            }
            removed.forEach((name, flaw) -> {
                if (each.answersTo(name)) {
                    lost.put(each.key, flaw);
                }
            });
        }
        return lost;
    }
}
