package marksheet_java.runner;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import marksheet_java.common.Declaration;

/**
 * Let the reference do a class's job. An object of that class crosses as the fields that the reference's class gives
 * it. A node keeps those for the rest of the case, and a FieldPairing copies them to and from the object.
 */
final class ClassStandIns {
    /** While this is set, nothing is stood in for. */
    boolean runsOwnCode;
    private final CaseEnvironment env;
    /** This is null in the reference's worker. */
    private final StandIns standIns;
    private final Map<Object, Node> nodes = new IdentityHashMap<>();
    private final Map<Node, FieldPairing> pairings = new IdentityHashMap<>();
    /** The latest pairing for each class also suits the objects that the reference makes. */
    private final Map<String, FieldPairing> latestPairings = new HashMap<>();
    private final List<Draft> drafts = new ArrayList<>();
    /** The constructors of these classes have been intercepted in this case. */
    private final Set<String> intercepted = new HashSet<>();
    /** The constructor that began this has yet to take it. */
    private Draft begun;

    /** The student's own constructor runs after the reference's, to show which of its fields mean the same. */
    static final class Draft {
        boolean hasFailed;
        private final Object object;
        private final Map<Node, Object> arguments;
        private final Aside aside;

        private Draft(Object object, Map<Node, Object> arguments, Aside aside) {
            this.object = object;
            this.arguments = arguments;
            this.aside = aside;
        }
    }

    ClassStandIns(CaseEnvironment env, StandIns standIns) {
        this.env = env;
        this.standIns = standIns;
    }

    void clear() {
        nodes.clear();
        pairings.clear();
        latestPairings.clear();
        intercepted.clear();
        drafts.clear();
    }

    /** Returns the node of an object whose class is stood in for, or else null. */
    Node nodeOf(Object value) {
        Declaration declared = nodes.containsKey(value) ? null : declarationOf(value.getClass());
        if (declared != null && standIns == null) {
            pairEveryField(newNode(declared), value);
        } else if (declared != null && !isDraft(value)) {
            constructFromFields(declared, value);
        }
        return nodes.get(value);
    }

    private Declaration declarationOf(Class<?> type) {
        for (Class<?> base : Types.lineage(type)) {
            for (String key : env.plan.standInClasses) {
                Declaration declared = env.declared(key);
                if (!declared.isRecord && base.getName().equals(env.program.home(declared))) {
                    return standIns == null && base != type ? null : declared;
                }
            }
        }
        return null;
    }

    private static Node newNode(Declaration declared) {
        Node node = new Node("instance");
        node.name = declared.key;
        node.fields = new ArrayList<>();
        return node;
    }

    private FieldPairing pair(Node node, Object value) {
        nodes.put(value, node);
        pairings.put(node, new FieldPairing(env, node, value));
        return pairings.get(node);
    }

    /** The reference's own objects have exactly the fields that cross. */
    void pairEveryField(Node node, Object value) {
        pair(node, value).pairEveryField();
    }

    /** Returns the object that a node stands for, making it if the other side did. */
    Object objectOf(Node node, ToJava converter) {
        if (pairings.containsKey(node)) {
            return pairings.get(node).object;
        }
        if (!env.plan.standInClasses.contains(node.name)) {
            throw Abort.typeMismatch(node.name + " is not stood in for");
        }
        Class<?> type = env.classOf(env.declared(node.name));
        Object value = type.isRecord() ? javaRecord(type, node, converter) : Records.allocate(type);
        if (standIns == null) {
            pairEveryField(node, value);
        } else {
            FieldPairing pairing = pair(node, value);
            if (latestPairings.containsKey(node.name)) {
                pairing.pairLike(latestPairings.get(node.name));
            }
            pairing.pairByName();
        }
        writeFields(node, converter);
        return value;
    }

    /** Only its constructor can set the fields of a Java record. */
    private Object javaRecord(Class<?> type, Node node, ToJava converter) {
        List<Field> fields = Types.instanceFields(type);
        List<Object> items = new ArrayList<>();
        for (Field field : fields) {
            String name = node.fields.stream().filter(own -> FieldPairing.isAlike(own, field)).findFirst().orElse("");
            items.add(name.isEmpty() ? Scalars.toData(Types.zero(field.getType())) : node.field(name));
        }
        return env.records.make(type, fields, items, converter);
    }

    /** Brings a node up to date with its object, before it is sent. */
    void readFields(Node node, Side side) {
        FieldPairing pairing = pairings.get(node);
        if (pairing == null) {
            return;
        }
        pairing.copyToNode(side);
        if (standIns != null) {
            lendOverrides(node, pairing.object, side);
        }
    }

    /** Where the student's subclass overrides a method, the reference's other methods must call that one. */
    private void lendOverrides(Node node, Object value, Side side) {
        Class<?> base = env.classOf(env.declared(node.name));
        if (value.getClass() == base) {
            return;
        }
        for (Declaration method : env.program.handout.withRole("method")) {
            List<Executable> overrides = Overrides.methodsOf(value.getClass(), method);
            overrides.removeIf(found -> found.getDeclaringClass().isAssignableFrom(base));
            if (method.ownerKey().equals(node.name) && !overrides.isEmpty()) {
                Object override = new Operations.Bound(method.name, overrides, value, method);
                node.setField(method.memberKey(), side.lend(override));
            }
        }
    }

    /** Brings an object up to date with its node, once that has arrived. */
    void writeFields(Node node, ToJava converter) {
        if (pairings.containsKey(node)) {
            pairings.get(node).copyToObject(converter);
        }
    }

    boolean isDraft(Object value) {
        return drafts.stream().anyMatch(draft -> draft.object == value);
    }

    /** This is called as the student's constructor begins. It returns whether the object is complete. */
    boolean construct(Declaration declared, Object self, Object[] args) {
        boolean isBuilt = nodes.containsKey(self) && nodes.get(self).name.equals(declared.key);
        Executable own = ownConstructor(declared, args);
        if (runsOwnCode || isDraft(self) || isBuilt || own == null) {
            return false;
        }
        int sideEffects = standIns.sideEffects;
        Map<Node, Object> arguments = askToConstruct(declared, self, args, Types.parameters(own));
        intercepted.add(declared.key);
        // The new object's own fields count as one side effect. If there were more, as when a constructor deals from
        // a deck, the student's constructor must not repeat them.
        if (standIns.sideEffects > sideEffects + 1) {
            choosePartners(nodes.get(self), false, arguments);
            return true;
        }
        begun = new Draft(self, arguments, new Aside(env));
        drafts.add(begun);
        return false;
    }

    Draft takeDraft() {
        Draft taken = begun;
        begun = null;
        return taken;
    }

    void finish(Draft draft) {
        if (drafts.remove(draft)) { // If this throws after the constructor has failed, it is called again.
            draft.aside.end();
            choosePartners(nodes.get(draft.object), !draft.hasFailed, draft.arguments);
        }
    }

    /**
     * The reference has changed an object, and its answer is about to be applied. If the student's own methods read
     * fields that have no partner, such as an array where the reference has a list, their method now makes the same
     * change to those.
     */
    void catchUp(StandIns.Call call) {
        FieldPairing pairing = pairings.get(nodes.get(call.self()));
        if (pairing == null || !pairing.showsUnpairedFields()) {
            return;
        }
        Aside aside = new Aside(env);
        runsOwnCode = true;
        try {
            env.calls.invoke(call.own(), call.self(), Arrays.asList(call.args()));
        } catch (Calls.Thrown | Abort faulty) { // The class's own problem loses the marks for that.
            return;
        } finally {
            runsOwnCode = false;
            aside.end();
            pairing.distrustContainers();
        }
    }

    /** Handles an object whose constructor was not intercepted, such as a Java record. Its fields are the arguments. */
    private void constructFromFields(Declaration declared, Object value) {
        List<Object> args = new ArrayList<>();
        List<Type> types = new ArrayList<>();
        List<Field> fields = Types.instanceFields(value.getClass());
        for (Declaration.Slot slot : declared.parameters) {
            Field field = value.getClass().isRecord() && args.size() < fields.size() ? fields.get(args.size())
                    : Types.field(value.getClass(), slot.name(), slot.key());
            if (field == null) {
                break;
            }
            args.add(Types.read(field, value));
            types.add(field.getGenericType());
        }
        Map<Node, Object> arguments = askToConstruct(declared, value, args.toArray(), types);
        if (intercepted.contains(declared.key) && latestPairings.containsKey(declared.key)) {
            // It is a copy, made by another constructor or by `clone`, so its own fields hold the truth.
            pairings.get(nodes.get(value)).pairLike(latestPairings.get(declared.key));
        } else {
            choosePartners(nodes.get(value), true, arguments);
        }
    }

    @SuppressWarnings("unchecked")
    private Map<Node, Object> askToConstruct(Declaration declared, Object self, Object[] args, List<Type> types) {
        pair(newNode(declared), self);
        return (Map<Node, Object>) standIns.call(new StandIns.Call(declared, self, args, types, void.class, null));
    }

    /** Returns the student's constructor for these arguments, or null if the handout's could not take them. */
    private Executable ownConstructor(Declaration declared, Object[] args) {
        if (args.length < declared.fewest() || args.length > declared.parameters.size()) {
            return null;
        }
        for (Executable constructor : env.calls.overloadsOf(declared)) {
            List<Type> types = Types.parameters(constructor);
            if (types.size() == args.length) { // The first is the most like the handout's.
                for (int at = 0; at < args.length; at++) {
                    if (args[at] != null && !Types.boxed(Types.raw(types.get(at))).isInstance(args[at])) {
                        return null;
                    }
                }
                return constructor;
            }
        }
        return null;
    }

    private void choosePartners(Node node, boolean hasOwnValues, Map<Node, Object> objects) {
        FieldPairing pairing = pairings.get(node);
        pairing.pairByName();
        if (hasOwnValues) {
            pairing.pairByValue();
            pairing.partIfStoredDifferently();
        }
        pairing.keepOwnContainers(objects);
        pairing.copyToObject(new ToJava(env, objects, new Side(env, true, this)));
        if (pairing.object.getClass() == env.classOf(env.declared(node.name))) {
            latestPairings.put(node.name, pairing);
        }
    }
}
