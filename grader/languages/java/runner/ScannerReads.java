package marksheet_java.runner;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Scanner;
import java.util.regex.Pattern;

/**
 * Announce each read from a Scanner, which Redirects sends here. The keyboard alone would miss a read that the
 * Scanner serves from its buffer, such as `nextLine()` after `nextInt()`, and so its prompt would count as output.
 */
public final class ScannerReads {
    private ScannerReads() {
    }

    private static Scanner announced(Scanner scanner, boolean discardsLine) {
        if (scanner == null) {
            throw new NullPointerException("the Scanner is null");
        }
        Hook.env.console.beforeScan(scanner, discardsLine);
        return scanner;
    }

    /** This takes the place of a `nextLine()` whose result is not used. */
    public static String discardLine(Scanner scanner) {
        return announced(scanner, true).nextLine();
    }

    public static String next(Scanner scanner) {
        return announced(scanner, false).next();
    }

    public static boolean hasNext(Scanner scanner) {
        return announced(scanner, false).hasNext();
    }

    public static String next(Scanner scanner, String pattern) {
        return announced(scanner, false).next(pattern);
    }

    public static boolean hasNext(Scanner scanner, String pattern) {
        return announced(scanner, false).hasNext(pattern);
    }

    public static String next(Scanner scanner, Pattern pattern) {
        return announced(scanner, false).next(pattern);
    }

    public static boolean hasNext(Scanner scanner, Pattern pattern) {
        return announced(scanner, false).hasNext(pattern);
    }

    public static String nextLine(Scanner scanner) {
        return announced(scanner, false).nextLine();
    }

    public static boolean hasNextLine(Scanner scanner) {
        return announced(scanner, false).hasNextLine();
    }

    public static int nextInt(Scanner scanner) {
        return announced(scanner, false).nextInt();
    }

    public static boolean hasNextInt(Scanner scanner) {
        return announced(scanner, false).hasNextInt();
    }

    public static int nextInt(Scanner scanner, int radix) {
        return announced(scanner, false).nextInt(radix);
    }

    public static boolean hasNextInt(Scanner scanner, int radix) {
        return announced(scanner, false).hasNextInt(radix);
    }

    public static long nextLong(Scanner scanner) {
        return announced(scanner, false).nextLong();
    }

    public static boolean hasNextLong(Scanner scanner) {
        return announced(scanner, false).hasNextLong();
    }

    public static double nextDouble(Scanner scanner) {
        return announced(scanner, false).nextDouble();
    }

    public static boolean hasNextDouble(Scanner scanner) {
        return announced(scanner, false).hasNextDouble();
    }

    public static float nextFloat(Scanner scanner) {
        return announced(scanner, false).nextFloat();
    }

    public static boolean hasNextFloat(Scanner scanner) {
        return announced(scanner, false).hasNextFloat();
    }

    public static boolean nextBoolean(Scanner scanner) {
        return announced(scanner, false).nextBoolean();
    }

    public static boolean hasNextBoolean(Scanner scanner) {
        return announced(scanner, false).hasNextBoolean();
    }

    public static short nextShort(Scanner scanner) {
        return announced(scanner, false).nextShort();
    }

    public static boolean hasNextShort(Scanner scanner) {
        return announced(scanner, false).hasNextShort();
    }

    public static byte nextByte(Scanner scanner) {
        return announced(scanner, false).nextByte();
    }

    public static boolean hasNextByte(Scanner scanner) {
        return announced(scanner, false).hasNextByte();
    }

    public static BigInteger nextBigInteger(Scanner scanner) {
        return announced(scanner, false).nextBigInteger();
    }

    public static boolean hasNextBigInteger(Scanner scanner) {
        return announced(scanner, false).hasNextBigInteger();
    }

    public static BigDecimal nextBigDecimal(Scanner scanner) {
        return announced(scanner, false).nextBigDecimal();
    }

    public static boolean hasNextBigDecimal(Scanner scanner) {
        return announced(scanner, false).hasNextBigDecimal();
    }

    public static String findInLine(Scanner scanner, String pattern) {
        return announced(scanner, false).findInLine(pattern);
    }

    public static String findInLine(Scanner scanner, Pattern pattern) {
        return announced(scanner, false).findInLine(pattern);
    }
}
