import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Scanner;

/** Othello for a person against a computer that searches a game tree. */
public class Othello {
    private static final int SIZE = 8;
    private static final int PERSON = 1;
    private static final int COMPUTER = -1;
    private static final int[][] DIRECTIONS = {
        {-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1},
    };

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
        int[][] board = new int[SIZE][SIZE];
        board[3][4] = PERSON;
        board[4][3] = PERSON;
        board[3][3] = COMPUTER;
        board[4][4] = COMPUTER;
        return board;
    }

    public static String render(int[][] board) {
        StringBuilder text = new StringBuilder(" ");
        for (int column = 0; column < SIZE; column++) {
            text.append(' ').append(column);
        }
        for (int row = 0; row < SIZE; row++) {
            text.append('\n').append(row);
            for (int cell : board[row]) {
                text.append(switch (cell) {
                    case PERSON -> " X";
                    case COMPUTER -> " O";
                    default -> " .";
                });
            }
        }
        return text.toString();
    }

    public static List<Move> legalMoves(int[][] board, int player) {
        List<Move> moves = new ArrayList<>();
        for (int row = 0; row < SIZE; row++) {
            for (int column = 0; column < SIZE; column++) {
                Move move = new Move(row, column);
                if (board[row][column] == 0 && turnsAnyLine(board, player, move)) {
                    moves.add(move);
                }
            }
        }
        return moves;
    }

    public static int[][] applyMove(int[][] board, int player, Move move) {
        int[][] next = copy(board);
        next[move.row()][move.column()] = player;
        for (int[] direction : DIRECTIONS) {
            int length = lineLength(board, player, move, direction);
            for (int step = 1; step <= length; step++) {
                next[move.row() + step * direction[0]][move.column() + step * direction[1]] = player;
            }
        }
        return next;
    }

    public static Integer winner(int[][] board) {
        if (!legalMoves(board, PERSON).isEmpty() || !legalMoves(board, COMPUTER).isEmpty()) {
            return null;
        }
        return Integer.signum(sum(board));
    }

    /** The lead in discs, except that a finished game outweighs any lead. */
    public static double evaluate(int[][] board, int player) {
        Integer result = winner(board);
        // A draw is left to the count, because 0 times infinity is NaN.
        if (result != null && result != 0) {
            return player * result * Double.POSITIVE_INFINITY;
        }
        return player * sum(board);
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
        System.out.println("You are X.");
        System.out.println(render(board));
        for (int player = PERSON; winner(board) == null; player = -player) {
            List<Move> legal = legalMoves(board, player);
            if (legal.isEmpty()) {
                System.out.println(player == PERSON ? "You pass." : "Computer passes.");
                continue;
            }
            Move move = player == PERSON ? askMove(input, legal) : chooseMove(board, COMPUTER, height);
            if (player == COMPUTER) {
                System.out.println("Computer plays " + move.row() + " " + move.column());
            }
            board = applyMove(board, player, move);
            System.out.println(render(board));
        }
        System.out.println(switch (winner(board)) {
            case PERSON -> "You win";
            case COMPUTER -> "Computer wins";
            default -> "Draw";
        });
    }

    private static Node grow(Node node, int height) {
        if (height == 0 || winner(node.board) != null) {
            return node;
        }
        for (Move move : legalMoves(node.board, node.player)) {
            Node child = new Node(applyMove(node.board, node.player, move), -node.player, move);
            node.children.add(grow(child, height - 1));
        }
        // The game is not over, so having no move means a pass.
        if (node.children.isEmpty()) {
            node.children.add(grow(new Node(node.board, -node.player, null), height - 1));
        }
        return node;
    }

    private static boolean turnsAnyLine(int[][] board, int player, Move move) {
        for (int[] direction : DIRECTIONS) {
            if (lineLength(board, player, move, direction) > 0) {
                return true;
            }
        }
        return false;
    }

    /** How many discs the move turns in one direction: none unless the mover's own disc ends the line. */
    private static int lineLength(int[][] board, int player, Move move, int[] direction) {
        int row = move.row() + direction[0];
        int column = move.column() + direction[1];
        int length = 0;
        while (holds(board, row, column, -player)) {
            row += direction[0];
            column += direction[1];
            length++;
        }
        return holds(board, row, column, player) ? length : 0;
    }

    private static boolean holds(int[][] board, int row, int column, int player) {
        return row >= 0 && row < SIZE && column >= 0 && column < SIZE && board[row][column] == player;
    }

    private static int sum(int[][] board) {
        int total = 0;
        for (int[] row : board) {
            for (int cell : row) {
                total += cell;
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
