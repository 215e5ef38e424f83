import java.util.*;

/**
 * The Game of Life (30 marks). life.md is the handout.
 *
 * Play Conway's Life on a 5 x 5 board that wraps at every edge: row 4 is next to row 0, and column 4
 * is next to column 0. A cell is 1 (alive) or 0 (dead). A live cell with two or three live neighbours
 * lives on, a dead cell with exactly three comes alive, and all other cells are dead.
 *
 * The board is the static field `state`. The marker sets `state` and `n` before it calls you, and
 * before any later field is worked out from them. `count` is yours to use or not; you need not clear
 * it, as every test starts afresh.
 *
 * Each call may use 1 s of processor time and 512 MB of memory, and may sleep for 3 s. Write Java 17
 * or later, with the JDK's library alone. You may add methods, classes and files of your own, and use
 * packages.
 */
public class GameOfLife {
    public static int[][] state = {
        {0, 1, 0, 0, 0},
        {0, 0, 1, 0, 0},
        {1, 1, 1, 0, 0},
        {0, 0, 0, 0, 0},
        {0, 0, 0, 0, 0},
    };
    public static int n = 103;
    public static HashMap<String, Integer> count = new HashMap<>();

    /**
     * return_alive [4 marks] Return how many of the eight neighbours of `state[x][y]` are alive. `x` is
     * the row.
     */
    public static int returnAlive(int x, int y) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * go_next_state [4 marks] Leave the next generation in `state`. You may change the arrays or assign
     * new ones.
     */
    public static void goNextState() {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * get_state_str [4 marks] Return `state` as 25 characters, row by row.
     */
    public static String getStateStr() {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * check_state_str [2 marks] Return whether the state is *valid*, which means that some cell is alive.
     *
     * > checkStateStr("0000000000000000000000000")
     * false
     *
     * > checkStateStr("1000000000000000000000000")
     * true
     *
     * > checkStateStr("0000000000000000000000001")
     * true
     */
    public static boolean checkStateStr(String stateStr) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * print_state [4 marks] Print the state as five lines of five digits.
     *
     * > printState("0000000000011100000000000")
     * 00000
     * 00000
     * 01110
     * 00000
     * 00000
     */
    public static void printState(String stateStr) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * main [12 marks] Take `n` steps (`n > 1`) from `state`, and count each valid state that is reached.
     * The starting state is counted only when a step reaches it again. Print the highest count on a line,
     * then that state as five lines. Where states tie, any of them is right. If the highest count is 0 or
     * 1, print that count and a board of zeros. What `state` holds afterwards does not matter.
     */
    public static void main(String[] args) {
        throw new UnsupportedOperationException("Not written yet");
    }
}
