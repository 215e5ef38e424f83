package marksheet_java.runner;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import marksheet_java.common.Json;

/**
 * The objects that two workers have in common during one call, each known to both by a number. The form is that
 * of the Python worker's sharing.py. Java lends no handles, so only data crosses.
 */
final class Sharing {
    private static final Set<String> MAPPINGS = Set.of("dict", "Counter", "OrderedDict", "defaultdict");

    private final Map<Long, Node> nodes = new LinkedHashMap<>();
    private final Map<Node, Long> numbers = new IdentityHashMap<>();
    /** As both sides last agreed. */
    private final Map<Long, List<Object>> descriptions = new HashMap<>();
    private long next;

    /** Numbers start at `first`, since the other side may still hold lower ones. */
    Sharing(long first) {
        next = first;
    }

    long nextNumber() {
        return next;
    }

    Set<Long> known() {
        return nodes.keySet();
    }

    /** Adds `values`, `changes` and `dropped` to a record of effects. */
    Map<String, Object> send(Map<String, Object> effects, List<Object> values, Collection<Long> dropped) {
        List<Long> waiting = new ArrayList<>(nodes.keySet());
        List<Object> tokens = tokens(values, waiting);
        List<Object> changes = new ArrayList<>();
        for (int at = 0; at < waiting.size(); at++) {
            Long number = waiting.get(at);
            List<Object> before = descriptions.get(number);
            if (before == null || isChangeable(before)) {
                List<Object> now = describe(nodes.get(number), before, waiting);
                if (!now.equals(before)) {
                    descriptions.put(number, now);
                    changes.add(List.of(number, now));
                }
            }
        }
        effects.putAll(Json.of("values", tokens, "changes", changes, "dropped", new ArrayList<>(dropped)));
        return effects;
    }

    private static boolean isChangeable(List<Object> description) {
        return List.of("list", "set", "dict", "record").contains(description.get(0));
    }

    private List<Object> tokens(List<Object> values, List<Long> waiting) {
        List<Object> tokens = new ArrayList<>(values.size());
        for (Object value : values) {
            if (!(value instanceof Node)) {
                tokens.add(Wire.isScalar(value) ? value : Wire.encode(value));
                continue;
            }
            if (!numbers.containsKey(value)) {
                adopt(next, (Node) value);
                waiting.add(numbers.get(value));
            }
            tokens.add(List.of(numbers.get(value)));
        }
        return tokens;
    }

    private List<Object> describe(Node node, List<Object> before, List<Long> waiting) {
        if (node.is("object")) {
            throw Stop.misfit("a " + node.name + " cannot pass to or from a stand-in");
        }
        List<Object> members = node.items;
        List<Object> label = null;
        if (node.is("record")) {
            label = new ArrayList<>(List.of(node.name));
            label.addAll(node.fields);
        } else if (node.is("dict")) { // All the keys, then all the values.
            members = new ArrayList<>();
            for (int half = 0; half < 2; half++) {
                for (int at = half; at < node.items.size(); at += 2) {
                    members.add(node.items.get(at));
                }
            }
        }
        return Arrays.asList(before == null ? node.kind : before.get(0), label, tokens(members, waiting));
    }

    List<Object> receive(Map<String, Object> effects) {
        List<Object> changes = Json.list(effects.get("changes"));
        for (Object change : changes) {
            Long number = (Long) Json.list(change).get(0);
            List<Object> description = Json.list(Json.list(change).get(1));
            descriptions.put(number, description);
            if (!nodes.containsKey(number)) {
                adopt(number, new Node(kindOf((String) description.get(0))));
            }
        }
        for (Object change : changes) {
            Long number = (Long) Json.list(change).get(0);
            refill(nodes.get(number), descriptions.get(number));
        }
        List<Object> values = values(effects.get("values"));
        for (Object number : Json.list(effects.get("dropped"))) {
            numbers.remove(nodes.remove(number));
            descriptions.remove(number);
        }
        return values;
    }

    private static String kindOf(String shared) {
        if (MAPPINGS.contains(shared)) {
            return "dict";
        }
        if (List.of("list", "deque", "bytearray", "array", "copy").contains(shared)) {
            return "list";
        }
        return List.of("tuple", "set", "frozenset", "record").contains(shared) ? shared : "object";
    }

    private void refill(Node node, List<Object> description) {
        List<Object> members = values(description.get(2));
        node.isChanged = true;
        node.items = members;
        if (description.get(0).equals("array")) {
            node.items = ((Node) Wire.decode(Json.list(description.get(2)).get(0))).items;
        } else if (node.is("record")) {
            List<Object> label = Json.list(description.get(1));
            node.name = (String) label.get(0);
            node.fields = new ArrayList<>();
            for (Object field : label.subList(1, label.size())) {
                node.fields.add((String) field);
            }
        } else if (node.is("dict")) {
            int half = members.size() / 2;
            node.items = new ArrayList<>();
            for (int at = 0; at < half; at++) {
                Collections.addAll(node.items, members.get(at), members.get(half + at));
            }
        } else if (node.is("object")) {
            node.name = String.valueOf(description.get(1));
        }
    }

    private List<Object> values(Object tokens) {
        List<Object> values = new ArrayList<>();
        for (Object token : Json.list(tokens)) {
            Object number = token instanceof List && Json.list(token).size() == 1 ? Json.list(token).get(0) : null;
            List<Object> description = descriptions.get(number);
            if (description == null) {
                values.add(Wire.decode(token));
            } else { // A copy is of something that is data only as a whole, such as a NumPy number.
                values.add(description.get(0).equals("copy") ? values(description.get(2)).get(0) : nodes.get(number));
            }
        }
        return values;
    }

    private void adopt(long number, Node node) {
        nodes.put(number, node);
        numbers.put(node, number);
        next = Math.max(next, number + 1);
    }

    /** The same pairs, to be looked up from the other end. */
    static <K, V> Map<V, K> inverted(Map<K, V> pairs) {
        Map<V, K> inverse = new IdentityHashMap<>();
        for (Map.Entry<K, V> each : pairs.entrySet()) {
            inverse.put(each.getValue(), each.getKey());
        }
        return inverse;
    }
}
