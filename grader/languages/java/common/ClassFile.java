package marksheet_java.common;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Edit a class file in ways that move no instruction. Chapter 4 of the JVM's specification gives the format. */
final class ClassFile {
    static final int TEXT = 1;
    static final int CLASS = 7;
    static final int METHOD = 10;
    static final int INTERFACE_METHOD = 11;
    static final int NAME_AND_TYPE = 12;
    static final int METHOD_HANDLE = 15;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int COUNT_AT = 8;
    private static final int MOST_CONSTANTS = 0xFFFF;
    /** These are the sizes in bytes of the pool's constants, indexed by their tag. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    /** These are the lengths of the instructions, indexed by their opcode. A 0 means that the length varies. */
    private static final String LENGTHS = "1".repeat(16) + "2323322222" + "1".repeat(28) + "22222" + "1".repeat(73)
            + "3" + "1".repeat(20) + "3".repeat(16) + "200" + "1".repeat(6) + "3".repeat(7) + "55323113311043355";
    private static final int INCREMENT = 0x84;
    private static final int TABLE_SWITCH = 0xAA;
    private static final int WIDE = 0xC4;

    private final ByteBuffer bytes;
    /** This gives the place of each constant, by its index. */
    private final int[] places;
    private final ByteArrayOutputStream added = new ByteArrayOutputStream();
    private final Map<String, Integer> addedIndexes = new HashMap<>();
    private int poolEnd = COUNT_AT + 2;

    ClassFile(byte[] content) {
        bytes = ByteBuffer.wrap(content.clone());
        places = new int[number(COUNT_AT)];
        for (int index = 1; index < places.length; index++) {
            int tag = byteAt(poolEnd);
            places[index] = poolEnd;
            poolEnd += 1 + (tag == TEXT ? 2 + number(poolEnd + 1) : SIZES[tag]);
            if (tag == LONG || tag == DOUBLE) {
                index++; // These take two places in the pool.
            }
        }
    }

    /** Returns the indexes of the constants that have one of these tags. */
    int[] constants(Integer... tags) {
        List<Integer> wanted = List.of(tags);
        return IntStream.range(1, places.length)
                .filter(index -> places[index] > 0 && wanted.contains(byteAt(places[index]))).toArray();
    }

    int placeOf(int index) {
        return places[index];
    }

    /** Returns the place of the constant whose index is at this place. */
    int follow(int at) {
        return places[number(at)];
    }

    /** Returns the text whose index is at this place, with a character for each byte. */
    String text(int at) {
        return textAt(follow(at));
    }

    /** Returns the name of the class whose index is at this place. */
    String className(int at) {
        return text(follow(at) + 1);
    }

    String superclass() {
        return number(poolEnd + 4) == 0 ? "" : className(poolEnd + 4);
    }

    int byteAt(int at) {
        return Byte.toUnsignedInt(bytes.get(at));
    }

    int number(int at) {
        return Short.toUnsignedInt(bytes.getShort(at));
    }

    void setByte(int at, int value) {
        bytes.put(at, (byte) value);
    }

    void setNumber(int at, int value) {
        bytes.putShort(at, (short) value);
    }

    int addText(String text) {
        return add(TEXT, pair(text.length()) + text);
    }

    int addClass(String name) {
        return add(CLASS, pair(addText(name)));
    }

    int addNameAndType(String name, String type) {
        return add(NAME_AND_TYPE, pair(addText(name)) + pair(addText(type)));
    }

    int addMethod(String owner, String name, String type) {
        return add(METHOD, pair(addClass(owner)) + pair(addNameAndType(name, type)));
    }

    private int add(int tag, String content) {
        return addedIndexes.computeIfAbsent((char) tag + content, constant -> {
            added.writeBytes(constant.getBytes(StandardCharsets.ISO_8859_1));
            return places.length + addedIndexes.size();
        });
    }

    private static String pair(int number) {
        return "" + (char) (number >> Byte.SIZE) + (char) (number & 0xFF);
    }

    /** Returns the place of each instruction of each method. */
    List<Integer> instructions() {
        List<Integer> found = new ArrayList<>();
        int at = poolEnd + 8 + 2 * number(poolEnd + 6);
        for (int table = 0; table < 2; table++) { // The fields come first, and then the methods.
            int members = number(at);
            for (at += 2; members > 0; members--) {
                int attributes = number(at + 6);
                for (at += 8; attributes > 0; attributes--, at += 6 + bytes.getInt(at + 2)) {
                    int start = at + 14;
                    int end = text(at).equals("Code") ? start + bytes.getInt(at + 10) : start;
                    for (int place = start; place < end; place = after(place, start)) {
                        found.add(place);
                    }
                }
            }
        }
        return found;
    }

    private int after(int instruction, int methodStart) {
        int opcode = byteAt(instruction);
        if (LENGTHS.charAt(opcode) != '0') {
            return instruction + LENGTHS.charAt(opcode) - '0';
        }
        if (opcode == WIDE) {
            return instruction + (byteAt(instruction + 1) == INCREMENT ? 6 : 4);
        }
        int table = instruction + 4 - (instruction - methodStart) % 4;
        return opcode == TABLE_SWITCH ? table + 16 + 4 * (bytes.getInt(table + 8) - bytes.getInt(table + 4))
                : table + 8 + 8 * bytes.getInt(table + 4);
    }

    /** Returns the edited file with each text passed through `rename`, or null if the pool has grown too large. */
    byte[] content(UnaryOperator<String> rename) {
        int count = places.length + addedIndexes.size();
        setNumber(COUNT_AT, count);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int done = 0;
        for (int index : constants(TEXT)) {
            int at = places[index];
            String text = rename.apply(textAt(at));
            out.write(bytes.array(), done, at + 1 - done);
            out.writeBytes((pair(text.length()) + text).getBytes(StandardCharsets.ISO_8859_1));
            done = at + 3 + number(at + 1);
        }
        out.write(bytes.array(), done, poolEnd - done);
        out.writeBytes(added.toByteArray());
        out.write(bytes.array(), poolEnd, bytes.capacity() - poolEnd);
        return count > MOST_CONSTANTS ? null : out.toByteArray();
    }

    private String textAt(int at) {
        return new String(bytes.array(), at + 3, number(at + 1), StandardCharsets.ISO_8859_1);
    }
}
