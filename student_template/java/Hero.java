import java.util.*;

/**
 * A hero system (40 marks). moba.md is the handout.
 *
 * Design the heroes of a battle arena game. You name the professions and the skills.
 *
 * - A **profession** is a subclass of `Hero` that has no subclass of its own. It is built with the same
 *   three arguments as `Hero`.
 * - A **skill** is a method that is not private, takes no arguments, and prints its own name and nothing else:
 *   `addHealth()` prints `Add Health`. Letter case, spaces, underscores and a final newline do not matter.
 *
 * Other methods, interfaces and classes in between are allowed, in this file or in others. `Hero` may
 * be abstract.
 *
 * Each call may use 1 s of processor time and 512 MB of memory, and may sleep for 3 s. Write Java 17
 * or later, with the JDK's library alone. You may add methods, classes and files of your own, and use
 * packages.
 */
public class Hero {
    /**
     * attributes [10 marks] Every hero, of any profession, keeps its own three values, in fields with the
     * names of the parameters. They may be private.
     */
    public Hero(int life, int movementSpeed, int attackPower) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /*
     * professions [18 marks] Write exactly two professions. Each has exactly three skills that the other
     * lacks.
     */

    /*
     * shared_skills [12 marks] Both professions have exactly two skills in common. Give them two more
     * methods:
     *
     * - `void choose(String name)` picks one of the two by its method name, for this hero alone, and replaces an
     *   earlier choice. For any other name, a profession's own skill included, it throws
     *   `IllegalArgumentException` and keeps the choice.
     * - `void useChosen()` performs the chosen skill.
     *
     * Neither counts as a skill. Both are called only on professions, and `useChosen` only after a choice.
     */
}
