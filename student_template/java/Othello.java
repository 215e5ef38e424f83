import java.util.*;

/**
 * Othello (100 marks). othello.md is the handout.
 *
 * Write Othello for a person to play against the computer, which searches a game tree.
 *
 * A board is an `int[][]` of rows. The players are `1`, who moves first, and `-1`. A `Move` has a row
 * and a column, counted from 0. No method changes a board that it is given.
 *
 * The board is 8 x 8, and a cell is `0` or its owner. At first `[3][4]` and `[4][3]` are `1`, and
 * `[3][3]` and `[4][4]` are `-1`. A move puts a disc on an empty cell so that, in one or more of the
 * eight directions, an unbroken line of the opponent's discs lies between it and another of the
 * mover's. All such lines become the mover's. A player without a move passes. The game is over when
 * neither can move, and the player with more discs wins.
 *
 * Each call may use 5 s of processor time and 512 MB of memory, and may sleep for 15 s. Write Java 17
 * or later, with the JDK's library alone. You may add methods, classes and files of your own, and use
 * packages.
 */
public class Othello {
    public record Move(int row, int column) {}

    public static class Node {
        public int[][] board;
        public int player;
        public Move move;
        public List<Node> children = new ArrayList<>();

        public Node(int[][] board, int player, Move move) {
            this.board = board;
            this.player = player;
            this.move = move;
        }
    }

    /**
     * board [10 marks] `initialBoard` returns the starting board. `render` returns the board as text, in
     * any layout with a line or more per row, in which different boards of one size look different.
     */
    public static int[][] initialBoard() {
        throw new UnsupportedOperationException("Not written yet");
    }

    public static String render(int[][] board) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * legal_moves [10 marks] Return the player's moves, in any order and each once. There are none when
     * the game is over.
     *
     * Leave the arguments unchanged.
     */
    public static List<Move> legalMoves(int[][] board, int player) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * apply_move [20 marks] Return a new board with the move made. Only legal moves are passed.
     *
     * Leave the arguments unchanged.
     */
    public static int[][] applyMove(int[][] board, int player, Move move) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * winner [5 marks] Return `1` or `-1` for the winner, `0` for a draw, or `null` while the game goes
     * on.
     *
     * Leave the arguments unchanged.
     */
    public static Integer winner(int[][] board) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * evaluate [5 marks] Return how good the board is for `player`. The design is yours, but the two
     * players get opposite values, the winner of a finished game gets a positive one (infinity is
     * allowed), and not all unfinished boards get the same.
     */
    public static double evaluate(int[][] board, int player) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * build_tree [15 marks] Return the game tree of the given height. A `Node` has `board`, `player` (who
     * is to move), `move` (the one that led here; `null` at the root) and `children` (in any order). You
     * may rewrite the given class. Height 0, or a finished game, has no children. A pass is a single child
     * with `move=null`, and takes a level.
     *
     * Leave the arguments unchanged.
     */
    public static Node buildTree(int[][] board, int player, int height) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * minimax [15 marks] Return the value of a tree from your `buildTree` for `player`, who need not be
     * the one to move. A leaf is worth `evaluate(leaf.board, player)`. Alpha-beta pruning is allowed.
     *
     * `minimax` and `chooseMove` must take their values from your `evaluate(board, player)`. While they
     * are marked, it returns `player * (sum of all cells)` in place of your own value.
     */
    public static double minimax(Node node, int player) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * choose_move [10 marks] Return a move with the best minimax value in the tree of that height (1 to
     * 4), **picked at random among equals** with any of the JDK's random numbers. Return `null` if the
     * player has no legal move.
     *
     * Leave the arguments unchanged.
     */
    public static Move chooseMove(int[][] board, int player, int height) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * play [10 marks] Play one game from the starting board. The person is player 1, and types `ROW
     * COLUMN` on a line of `System.in`. Anything else, or an illegal move, is asked for again. Ask for
     * nothing but moves. Print `render(board)` after every move. The computer moves by `chooseMove(board,
     * -1, height)`, and prints `Computer plays ROW COLUMN`. A pass needs no input, and the computer prints
     * no such line for one. The last line holds `You win`, `Computer wins` or `Draw`. Other text is free.
     */
    public static void play(int height) {
        throw new UnsupportedOperationException("Not written yet");
    }
}
