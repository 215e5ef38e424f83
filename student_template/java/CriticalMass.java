import java.util.*;

/**
 * Critical Mass (100 marks). critical_mass.md is the handout.
 *
 * Write Critical Mass for a person to play against the computer, which searches a game tree.
 *
 * A board is an `int[][]` of rows. The players are `1`, who moves first, and `-1`. A `Move` has a row
 * and a column, counted from 0. No method changes a board that it is given.
 *
 * The board starts as 5 rows of 6 zeros, but your functions must work on any board from 2 x 2 up. A
 * cell is its number of pieces times its owner, so `-2` is two pieces of player `-1`. A move adds a
 * piece to an empty cell or one's own.
 *
 * A cell that holds at least as many pieces as it has neighbours (up, down, left and right, with no
 * wrapping) explodes: it gives one piece to each neighbour and keeps any surplus, and those neighbours
 * become the mover's. This goes on until no cell is that full, or until the opponent has no piece
 * left, which ends the game. A board with two pieces or more, all of one owner, is won. There are no
 * draws or passes.
 *
 * After a winning move the board depends on the order of the explosions, so any board with the right
 * number of pieces (one more than before the move), all the mover's, is right, inside a tree too. An
 * unfinished board that you are given holds no full cell.
 *
 * Each call may use 5 s of processor time and 512 MB of memory, and may sleep for 15 s. Write Java 17
 * or later, with the JDK's library alone. You may add methods, classes and files of your own, and use
 * packages.
 */
public class CriticalMass {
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
     *
     * > legalMoves(new int[][] {{1, 0}, {0, -1}}, 1)
     * List.of(new Move(0, 0), new Move(0, 1), new Move(1, 0))
     */
    public static List<Move> legalMoves(int[][] board, int player) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * apply_move [20 marks] Return a new board with the move made and its explosions done. Only legal
     * moves are passed.
     *
     * Leave the arguments unchanged.
     *
     * > applyMove(new int[][] {{1, -1, 0}, {0, 0, -1}}, 1, new Move(0, 0))
     * [[0, 2, 0], [1, 0, -1]]
     */
    public static int[][] applyMove(int[][] board, int player, Move move) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * winner [5 marks] Return `1` or `-1` for the winner, or `null` while the game goes on.
     *
     * Leave the arguments unchanged.
     *
     * > winner(new int[][] {{1, 0}, {0, -1}})
     * null
     *
     * > winner(new int[][] {{0, -2, 0}, {0, 0, 0}})
     * -1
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
     * may rewrite the given class. Height 0, or a finished game, has no children.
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
     * -1, height)`, and prints `Computer plays ROW COLUMN`. The last line holds `You win` or `Computer
     * wins`. Other text is free.
     */
    public static void play(int height) {
        throw new UnsupportedOperationException("Not written yet");
    }
}
