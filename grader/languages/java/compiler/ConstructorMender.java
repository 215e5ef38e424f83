package marksheet_java.compiler;

import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ParameterizedTypeTree;
import com.sun.source.tree.PrimitiveTypeTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import marksheet_java.common.Declaration;
import marksheet_java.common.Handout;
import marksheet_java.common.Names;

/**
 * Without its constructor, a class's final fields, subclasses and users would not compile either. It is given one that
 * reports the error, so that the rest can be marked, and a stand-in can do its job.
 */
final class ConstructorMender {
    private final Repairs repairs;
    private final Handout handout;
    private final Set<String> supplied = new HashSet<>();

    ConstructorMender(Repairs repairs, Handout handout) {
        this.repairs = repairs;
        this.handout = handout;
    }

    /** Makes one repair, and returns whether there was any to make. */
    boolean mendOne(Javac javac) {
        Binder binder = new Binder(handout, javac.units.values(), 0);
        for (CompileError error : javac.errors()) {
            for (Owner owner : error.message().contains("constructor") ? binder.owners : List.<Owner>of()) {
                boolean isClass = owner.tree.getKind() == Tree.Kind.CLASS && owner.isWritten();
                if (isClass && (callBase(owner, error, binder) || supply(owner, error, binder))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** A constructor whose body has been cut out must still call one of its base's. */
    private boolean callBase(Owner owner, CompileError error, Binder binder) {
        Unit unit = owner.unit;
        Tree extended = owner.tree.getExtendsClause();
        String baseName = Unit.nameOf(extended instanceof ParameterizedTypeTree generic ? generic.getType() : extended);
        MethodTree shortest = binder.owners.stream().filter(base -> base.name().equals(baseName))
                .flatMap(base -> base.methods(Unit::isConstructor).stream())
                .min(Comparator.comparingInt(constructor -> constructor.getParameters().size())).orElse(null);
        for (MethodTree own : shortest == null ? List.<MethodTree>of() : owner.methods(Unit::isConstructor)) {
            if (unit.file.equals(error.file()) && unit.covers(own, error.position()) && unit.chainingCall(own) == null
                    && unit.code(own.getBody()).contains(Edits.HOOK)) {
                String arguments = shortest.getParameters().stream().map(parameter -> argumentFor(parameter, own))
                        .collect(Collectors.joining(", "));
                insert(unit, unit.start(own.getBody()) + 1, "super(" + arguments + ");");
                return true;
            }
        }
        return false;
    }

    private static String argumentFor(VariableTree parameter, MethodTree caller) {
        String type = parameter.getType().toString();
        if (caller.getParameters().stream().anyMatch(
                own -> own.getName().equals(parameter.getName()) && own.getType().toString().equals(type))) {
            return parameter.getName().toString();
        }
        return type.equals("boolean") ? "false"
                : parameter.getType() instanceof PrimitiveTypeTree ? "(" + type + ") 0" : "null";
    }

    private boolean supply(Owner owner, CompileError error, Binder binder) {
        Unit unit = owner.unit;
        Declaration declared = handout.withRole("class").stream().filter(asked -> binder.home(asked) == owner)
                .findFirst().orElse(null);
        Integer cut = repairs.removed.keySet().stream().filter(name -> Names.alike(name, owner.name()))
                .map(repairs.removed::get).findFirst().orElse(null);
        boolean hasNone = owner.methods(Unit::isConstructor).isEmpty();
        boolean isOfDefault = hasNone && unit.file.equals(error.file()) && isAtClassOrField(owner, error.position());
        boolean isCalled = error.message().matches(".*constructor (found for )?\\Q" + owner.name() + "\\E[ (].*");
        // Otherwise the caller is at fault.
        boolean isOwed = cut != null || hasNone && declared != null && declared.fewest() > 0;
        if (!(isOfDefault || isCalled && isOwed) || !supplied.add(owner.binaryName)) {
            return false;
        }
        boolean takesHandouts = declared != null && (hasNone || binder.overloads(declared).isEmpty());
        String header = takesHandouts ? Stubs.header(declared, owner.name(), declared.parameters.size(), binder, owner)
                : " public " + owner.name() + "(java.lang.Object... any)";
        insert(unit, unit.end(owner.tree) - 1,
                header + " {" + Repairs.thrower(cut == null ? repairs.note(error) : cut) + "}");
        return true;
    }

    /** The errors of the constructor that javac makes up lie there. */
    private static boolean isAtClassOrField(Owner owner, int position) {
        Unit unit = owner.unit;
        return unit.covers(owner.tree, position) && owner.tree.getMembers().stream().noneMatch(member ->
                unit.covers(member instanceof VariableTree field ? field.getInitializer() : member, position));
    }

    private void insert(Unit unit, int place, String code) {
        repairs.sources.put(unit.file, new Edits(unit.text).insert(place, code).applied());
    }
}
