import java.util.*;

/**
 * A tree of lists (30 marks). tree.md is the handout.
 *
 * Each node of a binary tree holds a linked list of strings. The list's class, `NodeList`, is given. A
 * tree passed to your functions is never `null`, and each of its lists has two nodes or more. Values
 * are ASCII, and are joined with no separator. You may print an answer as well as return it.
 *
 * Each call may use 1 s of processor time and 512 MB of memory, and may sleep for 3 s. Write Java 17
 * or later, with the JDK's library alone. You may add methods, classes and files of your own, and use
 * packages.
 */
public class NodeListTree {
    /**
     * constructor [5 marks] Keep a `NodeList` and two subtrees in fields with the names of the parameters.
     * Write both constructors; the shorter one leaves the subtrees `null`.
     */
    public NodeListTree(NodeList val, NodeListTree left, NodeListTree right) {
        throw new UnsupportedOperationException("Not written yet");
    }

    public NodeListTree(NodeList val) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * root [5 marks] Build this tree in `root`, which is a static field or a local variable of a `main`.
     * `main` may build it in either case. Each node's list has two values: `A -> Hello` is "A" followed by
     * "Hello".
     *
     *                         A -> Hello
     *                        /          \
     *           B -> Everyone            C -> Welcome
     *            /        \                     \
     *       D -> To    E -> This             F -> Course
     */
    public static NodeListTree root;

    /**
     * print_first [4 marks] Return the first value of each list, joined in pre-order (node, left, right).
     */
    public static String printFirst(NodeListTree root) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * print_second [4 marks] Return the second value of each list, joined in in-order (left, node, right).
     */
    public static String printSecond(NodeListTree root) {
        throw new UnsupportedOperationException("Not written yet");
    }

    /**
     * return_ans [12 marks] Return how often the lower-case letter `aim` occurs, in either case, in all
     * values of all lists.
     */
    public static int returnAns(NodeListTree root, char aim) {
        throw new UnsupportedOperationException("Not written yet");
    }
}

class NodeList {
    public String value;
    public NodeList next;

    public NodeList(String value, NodeList next) {
        this.value = value;
        this.next = next;
    }

    public NodeList(String value) {
        this(value, null);
    }
}
