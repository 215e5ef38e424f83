package marksheet_java.common;

import java.util.Locale;

/** Which spellings of a name count. */
public final class Names {
    private Names() {
    }

    /** Letter case and underscores do not matter. */
    public static String letters(String name) {
        return name.replace("_", "").toLowerCase(Locale.ROOT);
    }

    public static boolean alike(String one, String other) {
        return one.equals(other) || letters(one).equals(letters(other));
    }

    /** A type as reflection's simple name has it: `java.util.List<Move>[]` is `List[]`. */
    public static String erased(String type) {
        String plain = type.replace("...", "[]").replace(" ", "");
        int open = plain.indexOf('<');
        if (open >= 0) {
            plain = plain.substring(0, open) + plain.substring(plain.lastIndexOf('>') + 1);
        }
        return plain.substring(plain.lastIndexOf('.') + 1);
    }
}
