package marksheet_java.compiler;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Changes to one file. None adds or removes a line, so every message and frame keeps the student's numbers. */
final class Edits {
    static final String HOOK = "marksheet_java.runner.Hook";

    private final String text;
    private final List<Edit> edits = new ArrayList<>();

    private record Edit(int start, int end, String with) {
    }

    Edits(String text) {
        this.text = text;
    }

    /** Those at one place come out in the order in which they were made. */
    Edits insert(int at, String code) {
        return replace(at, at, code);
    }

    Edits replace(int start, int end, String code) {
        edits.add(new Edit(start, end, code + text.substring(start, end).replaceAll("[^\n]", "")));
        return this;
    }

    Edits blank(int start, int end) {
        edits.add(new Edit(start, end, text.substring(start, end).replaceAll("[^\n]", " ")));
        return this;
    }

    /** One that lies inside an earlier one is passed over. */
    String applied() {
        edits.sort(Comparator.comparingInt(Edit::start));
        StringBuilder out = new StringBuilder();
        int done = 0;
        for (Edit each : edits) {
            if (each.start() >= done) {
                out.append(text, done, each.start()).append(each.with());
                done = each.end();
            }
        }
        return out.append(text, done, text.length()).toString();
    }

    /** With comments and the insides of literals blanked, and all else where it was. */
    static String masked(String text) {
        char[] out = text.toCharArray();
        for (int at = 0; at < out.length; at++) {
            int end = endOfNonCode(text, at);
            int kept = out[at] == '/' ? 0 : 1;
            for (int each = at + kept; each < end - kept; each++) {
                out[each] = out[each] == '\n' ? '\n' : ' ';
            }
            at = Math.max(at, end - 1);
        }
        return new String(out);
    }

    /** Returns the place of the bracket that closes the one which is open at `start`. */
    static int closing(String code, int start, char open, char close) {
        int depth = 1;
        for (int at = start; at < code.length(); at++) {
            depth += code.charAt(at) == open ? 1 : code.charAt(at) == close ? -1 : 0;
            if (depth == 0) {
                return at;
            }
        }
        return code.length();
    }

    /** `at` itself if no comment or literal begins there, or if it never ends. */
    private static int endOfNonCode(String text, int at) {
        if (text.startsWith("//", at)) {
            return text.indexOf('\n', at) < 0 ? text.length() : text.indexOf('\n', at);
        }
        if (text.startsWith("/*", at)) {
            return text.indexOf("*/", at + 2) < 0 ? at : text.indexOf("*/", at + 2) + 2;
        }
        if (text.charAt(at) != '"' && text.charAt(at) != '\'') {
            return at;
        }
        String quote = text.startsWith("\"\"\"", at) ? "\"\"\"" : text.substring(at, at + 1);
        for (int each = at + quote.length(); each < text.length(); each += text.charAt(each) == '\\' ? 2 : 1) {
            if (text.startsWith(quote, each)) {
                return each + quote.length();
            }
            if (text.charAt(each) == '\n' && quote.length() == 1) {
                break;
            }
        }
        return at;
    }
}
