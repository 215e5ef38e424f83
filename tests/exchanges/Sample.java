import java.util.List;
import java.util.Scanner;

/** The module of the recorded exchanges. */
public class Sample {
    static int pushed = 0;
    static int calls = 0;

    static class Node {
        Object value;
        Node next;
    }

    static class Tally {
        int total;

        Tally(int total) {
            this.total = total;
        }

        void add(int amount) {
            total += amount;
        }
    }

    static Object same(Object value) {
        return value;
    }

    static int doubled(int number) {
        return 2 * (Integer) same(number);
    }

    static void push(List<Integer> items, int item) {
        items.add(item);
        pushed++;
        System.out.println(item);
    }

    static int count() {
        return ++calls;
    }

    static void greet() {
        System.out.print("Name: ");
        System.out.println("Hello, " + new Scanner(System.in).nextLine());
    }

    static void fail() {
        throw new IllegalArgumentException("no");
    }

    static void spin() {
        while (true) {
            Thread.onSpinWait();
        }
    }
}
