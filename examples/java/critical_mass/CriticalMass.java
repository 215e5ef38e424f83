import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Scanner;

/** Critical Mass for a person against a computer that searches a game tree. */
public class CriticalMass {
    private static final int ROWS = 5;
    private static final int COLUMNS = 6;
    private static final int PERSON = 1;
    private static final int COMPUTER = -1;
    private static final int[][] DIRECTIONS = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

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

    public static int[][] initialBoard() {
        return new int[ROWS][COLUMNS];
    }

    public static String render(int[][] board) {
        StringBuilder text = new StringBuilder("   ");
        for (int column = 0; column < board[0].length; column++) {
            text.append(String.format(" %3d", column));
        }
        for (int row = 0; row < board.length; row++) {
            text.append(String.format("\n%2d:", row));
            for (int cell : board[row]) {
                text.append(cell == 0 ? "   ." : String.format(" %+3d", cell));
            }
        }
        return text.toString();
    }

    public static List<Move> legalMoves(int[][] board, int player) {
        List<Move> moves = new ArrayList<>();
        if (winner(board) != null) {
            return moves;
        }
        for (int row = 0; row < board.length; row++) {
            for (int column = 0; column < board[row].length; column++) {
                if (board[row][column] * player >= 0) {
                    moves.add(new Move(row, column));
                }
            }
        }
        return moves;
    }

    public static int[][] applyMove(int[][] board, int player, Move move) {
        int[][] next = copy(board);
        next[move.row()][move.column()] += player;
        boolean exploded = explodeIfFull(next, player, move.row(), move.column());
        // A crowded board never settles, so the chain must also stop when the opponent is gone.
        while (exploded && pieces(next, -player) > 0) {
            exploded = false;
            for (int row = 0; row < next.length; row++) {
                for (int column = 0; column < next[row].length; column++) {
                    exploded |= explodeIfFull(next, player, row, column);
                }
            }
        }
        return next;
    }

    public static Integer winner(int[][] board) {
        int person = pieces(board, PERSON);
        int computer = pieces(board, COMPUTER);
        // The first piece is alone on the board, but has not won.
        if (person + computer < 2 || (person > 0 && computer > 0)) {
            return null;
        }
        return person > 0 ? PERSON : COMPUTER;
    }

    /** The lead in pieces, except that a finished game outweighs any lead. */
    public static double evaluate(int[][] board, int player) {
        Integer result = winner(board);
        if (result != null) {
            return player * result * Double.POSITIVE_INFINITY;
        }
        return pieces(board, player) - pieces(board, -player);
    }

    public static Node buildTree(int[][] board, int player, int height) {
        return grow(new Node(board, player, null), height);
    }

    public static double minimax(Node node, int player) {
        if (node.children.isEmpty()) {
            return evaluate(node.board, player);
        }
        // Values are always from player's side, so the opponent picks the lowest.
        boolean maximising = node.player == player;
        double best = maximising ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        for (Node child : node.children) {
            double value = minimax(child, player);
            best = maximising ? Math.max(best, value) : Math.min(best, value);
        }
        return best;
    }

    public static Move chooseMove(int[][] board, int player, int height) {
        List<Move> bestMoves = new ArrayList<>();
        double best = Double.NEGATIVE_INFINITY;
        for (Move move : legalMoves(board, player)) {
            // One subtree at a time, so that the whole tree is never in memory.
            double value = minimax(buildTree(applyMove(board, player, move), -player, height - 1), player);
            if (value > best) {
                best = value;
                bestMoves.clear();
            }
            if (value == best) {
                bestMoves.add(move);
            }
        }
        return bestMoves.isEmpty() ? null : bestMoves.get(new Random().nextInt(bestMoves.size()));
    }

    public static void play(int height) {
        // One Scanner for the whole game: it reads ahead, so a second one would lose input.
        Scanner input = new Scanner(System.in);
        int[][] board = initialBoard();
        System.out.println("Your pieces are the positive ones.");
        System.out.println(render(board));
        for (int player = PERSON; winner(board) == null; player = -player) {
            Move move;
            if (player == PERSON) {
                move = askMove(input, legalMoves(board, PERSON));
            } else {
                move = chooseMove(board, COMPUTER, height);
                System.out.println("Computer plays " + move.row() + " " + move.column());
            }
            board = applyMove(board, player, move);
            System.out.println(render(board));
        }
        System.out.println(winner(board) == PERSON ? "You win" : "Computer wins");
    }

    private static Node grow(Node node, int height) {
        if (height > 0) {
            // A finished game has no legal moves, and so gets no children.
            for (Move move : legalMoves(node.board, node.player)) {
                Node child = new Node(applyMove(node.board, node.player, move), -node.player, move);
                node.children.add(grow(child, height - 1));
            }
        }
        return node;
    }

    /** Changes the board in place, and returns whether the cell exploded. */
    private static boolean explodeIfFull(int[][] board, int player, int row, int column) {
        if (Math.abs(board[row][column]) < countNeighbours(board, row, column)) {
            return false;
        }
        for (int[] direction : DIRECTIONS) {
            int toRow = row + direction[0];
            int toColumn = column + direction[1];
            if (onBoard(board, toRow, toColumn)) {
                // Handing pieces over one at a time leaves any surplus in the cell.
                board[row][column] -= player;
                board[toRow][toColumn] = player * (Math.abs(board[toRow][toColumn]) + 1);
            }
        }
        return true;
    }

    private static int countNeighbours(int[][] board, int row, int column) {
        int neighbours = 0;
        for (int[] direction : DIRECTIONS) {
            if (onBoard(board, row + direction[0], column + direction[1])) {
                neighbours++;
            }
        }
        return neighbours;
    }

    private static boolean onBoard(int[][] board, int row, int column) {
        return row >= 0 && row < board.length && column >= 0 && column < board[row].length;
    }

    private static int pieces(int[][] board, int player) {
        int total = 0;
        for (int[] row : board) {
            for (int cell : row) {
                total += Math.max(0, cell * player);
            }
        }
        return total;
    }

    private static Move askMove(Scanner input, List<Move> legal) {
        while (true) {
            System.out.println("Your move (ROW COLUMN):");
            // Whole lines, so that the rest of a bad one is not taken for the next move.
            String[] words = input.nextLine().trim().split("\\s+");
            if (words.length == 2 && isNumber(words[0]) && isNumber(words[1])) {
                Move move = new Move(Integer.parseInt(words[0]), Integer.parseInt(words[1]));
                if (legal.contains(move)) {
                    return move;
                }
            }
            System.out.println("That is not a legal move.");
        }
    }

    /** Nine digits at most, so that parseInt cannot overflow. */
    private static boolean isNumber(String word) {
        return word.matches("\\d{1,9}");
    }

    private static int[][] copy(int[][] board) {
        // Row by row, because board.clone() alone would share the rows.
        int[][] result = new int[board.length][];
        for (int row = 0; row < board.length; row++) {
            result[row] = board[row].clone();
        }
        return result;
    }

    public static void main(String[] args) {
        play(2);
    }
}
