import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The logic of an artillery game, with y pointing up. */
public class Tanks {
    private static final double GRAVITY = 0.2;
    private static final double BLAST_GROWTH = 2;
    private static final double BLAST_RADIUS = 30;
    private static final double MIN_WAVELENGTH = 50;
    private static final double MAX_WAVELENGTH = 800;

    public record Point(double x, double y) {}
    public record Tank(double left, double bottom, double width, double height) {}
    public record Wave(double amplitude, double wavelength, double phase) {}
    public record Shot(String outcome, int frame) {}

    public static double[] makeTerrain(int width, double low, double high, List<Wave> waves) {
        double[] terrain = new double[width];
        for (int x = 0; x < width; x++) {
            double height = (low + high) / 2;
            for (Wave wave : waves) {
                height += wave.amplitude() * Math.sin(2 * Math.PI * x / wave.wavelength() + wave.phase());
            }
            // Only the sum is limited: one wave may cancel another's excess.
            terrain[x] = clamp(height, low, high);
        }
        return terrain;
    }

    public static Double groundAt(double[] terrain, double x) {
        // Check before casting, because the cast would turn -0.5 into column 0.
        if (x < 0 || x >= terrain.length) {
            return null;
        }
        return terrain[(int) x];
    }

    /** A path misses only if it lies beyond one side of the tank, or its line passes by all four corners. */
    public static boolean hitsTank(Point start, Point end, Tank tank) {
        double right = tank.left() + tank.width();
        double top = tank.bottom() + tank.height();
        if (Math.max(start.x(), end.x()) < tank.left() || Math.min(start.x(), end.x()) > right
                || Math.max(start.y(), end.y()) < tank.bottom() || Math.min(start.y(), end.y()) > top) {
            return false;
        }
        List<Point> corners = List.of(
            new Point(tank.left(), tank.bottom()), new Point(right, tank.bottom()),
            new Point(tank.left(), top), new Point(right, top));
        boolean allLeft = corners.stream().allMatch(corner -> side(start, end, corner) > 0);
        boolean allRight = corners.stream().allMatch(corner -> side(start, end, corner) < 0);
        return !allLeft && !allRight;
    }

    public static List<Wave> randomWaves(int count, double maxAmplitude) {
        Random random = new Random();
        List<Wave> waves = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            double amplitude = random.nextDouble() * maxAmplitude;
            double wavelength = MIN_WAVELENGTH + random.nextDouble() * (MAX_WAVELENGTH - MIN_WAVELENGTH);
            double phase = random.nextDouble() * 2 * Math.PI;
            waves.add(new Wave(amplitude, wavelength, phase));
        }
        return waves;
    }

    public static Integer blastFrame(Point centre, double growth, double maxRadius, Tank tank) {
        // The disc first touches the tank at the tank's nearest point to the centre.
        double dx = centre.x() - clamp(centre.x(), tank.left(), tank.left() + tank.width());
        double dy = centre.y() - clamp(centre.y(), tank.bottom(), tank.bottom() + tank.height());
        double distance = Math.sqrt(dx * dx + dy * dy);
        if (distance > maxRadius) {
            return null;
        }
        return Math.max(1, (int) Math.ceil(distance / growth));
    }

    public static Shot fire(double[] terrain, Point start, Point velocity, Tank tank) {
        Point shell = start;
        double verticalSpeed = velocity.y();
        // Gravity brings every shell down, so the loop needs no limit.
        for (int frame = 1; ; frame++) {
            verticalSpeed -= GRAVITY;
            Point next = new Point(shell.x() + velocity.x(), shell.y() + verticalSpeed);
            if (hitsTank(shell, next, tank)) {
                return new Shot("hit", frame);
            }
            Double ground = groundAt(terrain, next.x());
            if (ground == null) {
                return new Shot("out", frame);
            }
            if (next.y() <= ground) {
                boolean reached = blastFrame(next, BLAST_GROWTH, BLAST_RADIUS, tank) != null;
                return new Shot(reached ? "blast" : "miss", frame);
            }
            shell = next;
        }
    }

    /** Positive left of the line, negative right of it. With no division, whole numbers stay exact. */
    private static double side(Point start, Point end, Point point) {
        return (end.x() - start.x()) * (point.y() - start.y())
            - (end.y() - start.y()) * (point.x() - start.x());
    }

    private static double clamp(double value, double low, double high) {
        return Math.max(low, Math.min(high, value));
    }
}
