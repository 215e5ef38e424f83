package marksheet_java.common;

import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Send a few calls of the JDK to the runner. This edits a class file, so it also reaches a static import, a method
 * reference and a library. ThreadLocalRandom and Console cannot be extended, so they are replaced whole.
 */
public final class Redirects {
    private static final String RUNNER = "marksheet_java/runner/";
    private static final Set<String> STATIC_METHODS = Set.of("java/lang/System.exit(I)V", "java/lang/Math.random()D",
            "java/lang/StrictMath.random()D", "java/util/Collections.shuffle(Ljava/util/List;)V",
            "java/lang/Thread.sleep(J)V", "java/lang/System.currentTimeMillis()J", "java/lang/System.nanoTime()J",
            "java/lang/System.identityHashCode(Ljava/lang/Object;)I", "java/util/UUID.randomUUID()Ljava/util/UUID;",
            "java/util/random/RandomGenerator.getDefault()Ljava/util/random/RandomGenerator;",
            "java/lang/System.console()Ljava/io/Console;",
            "java/lang/ClassLoader.getSystemClassLoader()Ljava/lang/ClassLoader;",
            "java/lang/ClassLoader.getSystemResource(Ljava/lang/String;)Ljava/net/URL;",
            "java/lang/ClassLoader.getSystemResources(Ljava/lang/String;)Ljava/util/Enumeration;",
            "java/lang/ClassLoader.getSystemResourceAsStream(Ljava/lang/String;)Ljava/io/InputStream;");
    /** The Hook's versions of these take the object as their first argument. */
    private static final Set<String> INSTANCE_METHODS = Set.of("java/lang/Runtime.exit(I)V",
            "java/lang/Runtime.halt(I)V", "java/lang/Runtime.addShutdownHook(Ljava/lang/Thread;)V",
            "java/lang/Runtime.removeShutdownHook(Ljava/lang/Thread;)Z", "java/lang/Thread.join()V",
            "java/lang/Thread.isAlive()Z", "java/io/File.deleteOnExit()V");
    /** These are the methods that the runner's ScannerReads has, again with the object as their first argument. */
    private static final Pattern SCANNER_READ = Pattern.compile("java/util/Scanner\\.("
            + "(next|hasNext)(Line|Int|Long|Double|Float|Boolean|Short|Byte|BigInteger|BigDecimal)?\\(\\)"
            + "|(next|hasNext)Int\\(I\\)|(next|hasNext|findInLine)\\(L).*");
    /** The compiler's Guards throws what this returns, where it means a `return`. */
    private static final String LEAVE = RUNNER + "Hook.leave()Ljava/lang/Error;";
    private static final String RANDOM = "java/util/Random";
    private static final int POP = 0x57;
    private static final int RETURN = 0xB1;
    private static final int INVOKE_VIRTUAL = 0xB6;
    private static final int INVOKE_SPECIAL = 0xB7;
    private static final int INVOKE_STATIC = 0xB8;
    private static final int NEW = 0xBB;
    private static final int STATIC_HANDLE = 6;

    private final ClassFile file;
    /** These are the indexes of the instance methods that have become static ones. */
    private final Set<Integer> madeStatic = new HashSet<>();
    /** These are the indexes of Scanner's `nextLine`. */
    private final Set<Integer> lineReads = new HashSet<>();
    /** This is the index of LEAVE, or 0 if the class does not call it. */
    private int leave;
    private boolean makesRandom;

    private Redirects(byte[] classFile) {
        file = new ClassFile(classFile);
    }

    public static byte[] applied(byte[] classFile) {
        Redirects redirects = new Redirects(classFile);
        redirects.editMethodConstants();
        if (redirects.makesRandom || redirects.leave > 0 || !redirects.madeStatic.isEmpty()) {
            redirects.editUses();
        }
        return Objects.requireNonNullElse(redirects.file.content(Redirects::renamed), classFile);
    }

    private static String renamed(String text) {
        return text.replace("java/util/concurrent/ThreadLocalRandom", RUNNER + "SeededRandom")
                .replace("java/io/Console", RUNNER + "Terminal");
    }

    private void editMethodConstants() {
        for (int index : file.constants(ClassFile.METHOD, ClassFile.INTERFACE_METHOD)) {
            int at = file.placeOf(index);
            String owner = file.className(at + 1);
            String name = file.text(file.follow(at + 3) + 1);
            String type = file.text(file.follow(at + 3) + 3);
            String method = owner + "." + name + type;
            boolean isRead = SCANNER_READ.matcher(method).matches();
            if (isRead && name.equals("nextLine")) {
                lineReads.add(index);
            }
            if (isRead || INSTANCE_METHODS.contains(method)) {
                file.setNumber(at + 3, file.addNameAndType(name, "(L" + owner + ";" + type.substring(1)));
                madeStatic.add(index);
            }
            if (STATIC_METHODS.contains(method) || madeStatic.contains(index)) {
                file.setByte(at, ClassFile.METHOD);
                file.setNumber(at + 1, file.addClass(RUNNER + (isRead ? "ScannerReads" : "Hook")));
            } else if (owner.equals(RANDOM) && name.equals("<init>") && !file.superclass().equals(RANDOM)) {
                file.setNumber(at + 1, file.addClass(RUNNER + "RepeatableRandom"));
                makesRandom = true;
            } else if (method.equals(LEAVE)) {
                leave = index;
            }
        }
    }

    private void editUses() {
        for (int index : file.constants(ClassFile.METHOD_HANDLE)) {
            if (madeStatic.contains(file.number(file.placeOf(index) + 2))) {
                file.setByte(file.placeOf(index) + 1, STATIC_HANDLE);
            }
        }
        for (int at : file.instructions()) {
            int opcode = file.byteAt(at);
            if ((opcode == INVOKE_VIRTUAL || opcode == INVOKE_SPECIAL) && madeStatic.contains(file.number(at + 1))) {
                file.setByte(at, INVOKE_STATIC);
                if (lineReads.contains(file.number(at + 1)) && file.byteAt(at + 3) == POP) {
                    file.setNumber(at + 1, file.addMethod(RUNNER + "ScannerReads", "discardLine",
                            "(Ljava/util/Scanner;)Ljava/lang/String;"));
                }
            } else if (opcode == INVOKE_STATIC && file.number(at + 1) == leave) {
                file.setByte(at + 3, RETURN);
            } else if (opcode == NEW && makesRandom && file.className(at + 1).equals(RANDOM)) {
                file.setNumber(at + 1, file.addClass(RUNNER + "RepeatableRandom"));
            }
        }
    }
}
