import java.util.HashMap;

/** Conway's Life on a 5 x 5 board that wraps at every edge. */
public class GameOfLife {
    private static final int SIZE = 5;
    private static final String EMPTY = "0".repeat(SIZE * SIZE);

    public static int[][] state = {
        {0, 1, 0, 0, 0},
        {0, 0, 1, 0, 0},
        {1, 1, 1, 0, 0},
        {0, 0, 0, 0, 0},
        {0, 0, 0, 0, 0},
    };
    public static int n = 103;
    public static HashMap<String, Integer> count = new HashMap<>();

    public static int returnAlive(int x, int y) {
        int alive = 0;
        for (int dx = -1; dx <= 1; dx++) {
            for (int dy = -1; dy <= 1; dy++) {
                if (dx != 0 || dy != 0) {
                    // floorMod wraps -1 round to 4, where % would leave it negative.
                    alive += state[Math.floorMod(x + dx, SIZE)][Math.floorMod(y + dy, SIZE)];
                }
            }
        }
        return alive;
    }

    public static void goNextState() {
        // A separate board, because every cell must see its neighbours as they were.
        int[][] next = new int[SIZE][SIZE];
        for (int x = 0; x < SIZE; x++) {
            for (int y = 0; y < SIZE; y++) {
                int alive = returnAlive(x, y);
                next[x][y] = alive == 3 || (alive == 2 && state[x][y] == 1) ? 1 : 0;
            }
        }
        state = next;
    }

    public static String getStateStr() {
        StringBuilder text = new StringBuilder();
        for (int[] row : state) {
            for (int cell : row) {
                text.append(cell);
            }
        }
        return text.toString();
    }

    public static boolean checkStateStr(String stateStr) {
        return stateStr.contains("1");
    }

    public static void printState(String stateStr) {
        for (int row = 0; row < SIZE; row++) {
            System.out.println(stateStr.substring(row * SIZE, (row + 1) * SIZE));
        }
    }

    public static void main(String[] args) {
        count.clear();
        String commonest = EMPTY;
        int highest = 0;
        for (int step = 0; step < n; step++) {
            // Stepping first keeps the starting state out of the count until it comes back.
            goNextState();
            String reached = getStateStr();
            if (checkStateStr(reached)) {
                int times = count.merge(reached, 1, Integer::sum);
                if (times > highest) {
                    highest = times;
                    commonest = reached;
                }
            }
        }
        System.out.println(highest);
        printState(highest > 1 ? commonest : EMPTY);
    }
}
