package marksheet_java.runner;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.random.RandomGenerator;

/** The compiler makes student code call these methods. A `number` is a declaration's place in the handout. */
public final class Hook {
    static CaseEnvironment env;
    static Interception interception;
    static AnswerVariables answers;
    /** This is the file and line of the last `return` that was made, if the plan traces. */
    static Object returnedAt;
    /** This is what the clock last told the code, which may use it as a seed. */
    static long lastTime;

    private Hook() {
    }

    /** This is asked on a function's first line, and returns whether `call` is to do the function's job. */
    public static boolean intercepts(int number) {
        return interception.intercepts(number);
    }

    @SuppressWarnings("unchecked")
    public static <T> T call(int number, Object self, Object[] args) {
        return (T) interception.call(number, self, args);
    }

    /** This is asked on a constructor's first line, and returns whether the object is complete already. */
    public static boolean constructs(int number, Object self, Object[] args) {
        return interception.construct(number, self, args);
    }

    /** A constructor throws this to end early. Redirects makes a `return` of the `throw`. */
    public static Error leave() {
        return null;
    }

    /** Returns a token if the body of the constructor that has just asked `constructs` is a draft, or else null. */
    public static Object draft() {
        return interception.instances().takeDraft();
    }

    /** Returns whether an exception leaves a constructor. One in a draft is the class's own problem's to find. */
    public static boolean escapes(Object draft) {
        if (draft != null) {
            ((ClassStandIns.Draft) draft).hasFailed = true;
        }
        return draft == null;
    }

    public static void drafted(Object draft) {
        if (draft != null) {
            interception.instances().finish((ClassStandIns.Draft) draft);
        }
    }

    public static void returned(String file, int line) {
        if (env.plan.traces) {
            returnedAt = List.of(file, line);
        }
    }

    /** This replaces a body that does not compile. */
    public static Error broken(int error) {
        return env.abort(env.program.error(error));
    }

    /** This is asked by a constructor that does not compile, before it says so. */
    public static boolean skipsConstructor() {
        return env.calls.skipsConstructor();
    }

    /** This replaces a function that others call, but that was never written. */
    public static Error absent(int number) {
        return env.abort(env.program.whyAbsent(env.program.handout.declarations.get(number)));
    }

    public static void inject(int number) {
        env.variables.inject(env.program.handout.declarations.get(number));
    }

    public static void inject(int number, Object owner) {
        env.variables.inject(env.program.handout.declarations.get(number), owner);
    }

    public static boolean isAtStart() {
        return env.variables.isAtStart();
    }

    @SuppressWarnings("unchecked")
    public static <T> T given(int number, Class<?> type) {
        return (T) env.variables.givenAs(env.program.handout.declarations.get(number), type);
    }

    /** A local variable that is an answer has been assigned. */
    public static void keep(int number, Object value, boolean isInMain) {
        answers.keep(number, value, isInMain);
    }

    public static long seed() {
        env.hasUsedRandom = true;
        return env.random.nextLong();
    }

    public static SecureRandom secureRandom() {
        return SeededRandom.secure(seed());
    }

    /** Gives an array or an enum's constant, which has just been made, a hash code that is the same on each run. */
    public static <T> T made(T object) {
        Hashes.fix(object);
        return object;
    }

    /** Notes that a loop has begun an iteration. It returns false, so that it can be the condition of an `if`. */
    public static boolean iterates(int loop) {
        Hangs.hasIterated[loop] = true;
        if (Aside.depth > 0) {
            Aside.countIteration();
        }
        return false;
    }

    /** Notes whether an exception that the code has caught is a refusal by the sandbox. */
    public static void caught(Throwable error) {
        boolean isSafeToInspect = !(error instanceof StackOverflowError || error instanceof OutOfMemoryError);
        if (isSafeToInspect && Faults.wasRefused(error)) {
            env.wasRefused = true;
        }
    }

    // Calls of the JDK's methods of these names come here: see Redirects.

    public static void exit(int status) {
        env.shutdown.runHooks();
        throw env.shutdown.halt(status);
    }

    public static void exit(Runtime runtime, int status) {
        exit(status);
    }

    public static void halt(Runtime runtime, int status) {
        throw env.shutdown.halt(status);
    }

    public static void addShutdownHook(Runtime runtime, Thread hook) {
        env.shutdown.addHook(hook);
    }

    public static boolean removeShutdownHook(Runtime runtime, Thread hook) {
        return env.shutdown.removeHook(hook);
    }

    public static void deleteOnExit(File file) {
        env.shutdown.deleteOnExit(file);
    }

    public static void join(Thread thread) throws InterruptedException {
        env.shutdown.join(thread);
    }

    public static boolean isAlive(Thread thread) {
        return env.shutdown.isAlive(thread);
    }

    public static Terminal console() {
        return env.console.terminal();
    }

    public static ClassLoader getSystemClassLoader() {
        return env.loader();
    }

    public static URL getSystemResource(String name) {
        return env.loader().getResource(name);
    }

    public static Enumeration<URL> getSystemResources(String name) throws IOException {
        return env.loader().getResources(name);
    }

    public static InputStream getSystemResourceAsStream(String name) {
        return env.loader().getResourceAsStream(name);
    }

    public static double random() {
        env.hasUsedRandom = true;
        return env.random.nextDouble();
    }

    public static RandomGenerator getDefault() {
        return SeededRandom.current();
    }

    public static UUID randomUUID() {
        long version = 0x4000;
        long variant = Long.MIN_VALUE;
        return new UUID(seed() & ~0xF000L | version, seed() >>> 2 | variant);
    }

    public static int identityHashCode(Object object) {
        return object instanceof SeededObject seeded ? seeded.identity() : System.identityHashCode(object);
    }

    public static void shuffle(List<?> items) {
        Collections.shuffle(items, new Random(seed()));
    }

    public static void sleep(long milliseconds) throws InterruptedException {
        if (!env.clock.skipsSleep) {
            env.clock.countSleep(milliseconds);
            Thread.sleep(milliseconds);
        } else if (milliseconds < 0 || env.clock.threads().size() > 1) { // Threads use sleep to take turns.
            Thread.sleep(milliseconds);
        } else if (env.clock.countSleep(milliseconds)) {
            env.clock.skippedMilliseconds += milliseconds;
        } else {
            throw env.abort(Abort.of("sleep", ""));
        }
    }

    public static long currentTimeMillis() {
        long now = System.currentTimeMillis() + env.clock.skippedMilliseconds;
        lastTime = now;
        return now;
    }

    public static long nanoTime() {
        long now = System.nanoTime() + env.clock.skippedMilliseconds * 1_000_000;
        lastTime = now;
        return now;
    }
}
