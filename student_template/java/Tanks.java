import java.util.*;

/**
 * Tanks (30 marks). tanks.md is the handout.
 *
 * Write the logic of an artillery game. `y` points up, and a `Tank` is a rectangle, edges included.
 * Doubles are compared with a tolerance, and no test sits so close to an edge that rounding could
 * decide it; exact touches of a tank in whole numbers are tested.
 *
 * Each call may use 1 s of processor time and 512 MB of memory, and may sleep for 3 s. Write Java 17
 * or later, with the JDK's library alone. You may add methods, classes and files of your own, and use
 * packages.
 */
public class Tanks {
    public record Point(double x, double y) {}
    public record Tank(double left, double bottom, double width, double height) {}
    public record Wave(double amplitude, double wavelength, double phase) {}
    public record Shot(String outcome, int frame) {}

    /**
     * make_terrain [4 marks] For each `x` from 0 to `width - 1`, the height is `(low + high) / 2` plus
     * `amplitude * sin(2 * pi * x / wavelength + phase)` for each wave. That sum is then kept within
     * `low..high`.
     *
     * > makeTerrain(4, 0.0, 100.0, List.of(new Wave(10, 4, 0)))
     * [50.0, 60.0, 50.0, 40.0]
     */
    public static double[] makeTerrain(int width, double low, double high, List<Wave> waves) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * ground_at [4 marks] Return the height at `x` rounded down, or `null` if that is no index of
     * `terrain`.
     *
     * > groundAt(new double[] {5.0, 6.0}, 1.7)
     * 6.0
     */
    public static Double groundAt(double[] terrain, double x) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * hits_tank [4 marks] Return whether the straight path from `start` to `end` touches the tank, however
     * long the path is: a fast shell must not pass through. `start` may equal `end`.
     *
     * > hitsTank(new Point(0, 5), new Point(100, 6), new Tank(20, 0, 10, 10))
     * true
     *
     * > hitsTank(new Point(0, 5), new Point(10, 6), new Tank(20, 0, 10, 10))
     * false
     */
    public static boolean hitsTank(Point start, Point end, Tank tank) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * random_waves [2 marks] Return `count` waves, each drawn separately with the JDK's random numbers, in
     * any distribution: amplitude in `0..maxAmplitude`, wavelength in `50..800` and phase in `0..2 * pi`,
     * bounds included.
     */
    public static List<Wave> randomWaves(int count, double maxAmplitude) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * blast_frame [4 marks] Return the first frame `k >= 1` at which a disc of radius `min(k * growth,
     * maxRadius)` around `centre` touches the tank, or `null` if it never does. `growth > 0`.
     *
     * > blastFrame(new Point(0, 5), 2.0, 30.0, new Tank(7, 0, 10, 10))
     * 4
     */
    public static Integer blastFrame(Point centre, double growth, double maxRadius, Tank tank) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * fire [12 marks] In each frame, counted from 1, lower the vertical speed by 0.2 and then move the
     * shell by its velocity. Then, in this order:
     *
     * 1. If this frame's path touched the tank, return `new Shot("hit", frame)`.
     * 2. If the shell is off either side, the outcome is `"out"`.
     * 3. If it is at or below the ground, it bursts where it is, with growth 2 and a radius of at most 30.
     *    The outcome is `"blast"` if that reaches the tank, and otherwise `"miss"`.
     *
     * Sides and ground are checked only where the shell ends a frame. `frame` is the frame of landing, and
     * the sky has no ceiling.
     */
    public static Shot fire(double[] terrain, Point start, Point velocity, Tank tank) {
        throw new UnsupportedOperationException("Not written yet");
    }
}
