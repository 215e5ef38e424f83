/** A binary tree in which each node holds a linked list of strings. */
public class NodeListTree {
    public static NodeListTree root = new NodeListTree(
        pair("A", "Hello"),
        new NodeListTree(
            pair("B", "Everyone"),
            new NodeListTree(pair("D", "To")),
            new NodeListTree(pair("E", "This"))),
        new NodeListTree(
            pair("C", "Welcome"),
            null,
            new NodeListTree(pair("F", "Course"))));

    public NodeList val;
    public NodeListTree left;
    public NodeListTree right;

    public NodeListTree(NodeList val, NodeListTree left, NodeListTree right) {
        this.val = val;
        this.left = left;
        this.right = right;
    }

    public NodeListTree(NodeList val) {
        this(val, null, null);
    }

    private static NodeList pair(String first, String second) {
        return new NodeList(first, new NodeList(second));
    }

    public static String printFirst(NodeListTree root) {
        // Callers never pass null, but the recursion does at every missing child.
        if (root == null) {
            return "";
        }
        return root.val.value + printFirst(root.left) + printFirst(root.right);
    }

    public static String printSecond(NodeListTree root) {
        if (root == null) {
            return "";
        }
        return printSecond(root.left) + root.val.next.value + printSecond(root.right);
    }

    public static int returnAns(NodeListTree root, char aim) {
        if (root == null) {
            return 0;
        }
        int total = 0;
        // A list may be longer than two, so follow it to its end.
        for (NodeList node = root.val; node != null; node = node.next) {
            for (char letter : node.value.toCharArray()) {
                if (Character.toLowerCase(letter) == aim) {
                    total++;
                }
            }
        }
        return total + returnAns(root.left, aim) + returnAns(root.right, aim);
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
