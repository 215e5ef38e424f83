package marksheet_java.runner;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import marksheet_java.common.Handout;
import marksheet_java.common.Json;

/** Describe what went wrong in terms of the student's own files. */
final class Faults {
    private static final int MAX_FRAMES = 6;
    private static final int MAX_MESSAGE = 300;
    private static final int MAX_CAUSES = 5;
    private static final List<String> DENIALS = List.of("AccessDeniedException", "UnknownHostException");

    private Faults() {
    }

    static Throwable unwrapped(Throwable error) {
        Throwable inner = error;
        while ((inner instanceof Calls.Thrown || inner instanceof ExceptionInInitializerError)
                && inner.getCause() != null) {
            inner = inner.getCause();
        }
        return inner;
    }

    static Map<String, Object> describe(Throwable wrapped, CaseEnvironment env) {
        Throwable error = unwrapped(wrapped);
        List<Object> frames = frames(error.getStackTrace(), env.program);
        if (error instanceof Abort) {
            Map<String, Object> fault = new LinkedHashMap<>(((Abort) error).fault);
            fault.putIfAbsent("frames", frames);
            return fault;
        }
        boolean wantedInput = error.getClass() == NoSuchElementException.class && env.console.hasReadPastEnd();
        String kind = error instanceof OutOfMemoryError ? "memory" : wantedInput ? "input" : "exception";
        return Json.of("kind", kind, "types", typesOf(error, env.program.handout),
                "message", env.console.input.explained(messageOf(error)), "frames", frames,
                "refused", wasRefused(error));
    }

    /** Returns the names of an error's classes, each followed by the spec's names for that class. */
    static List<Object> typesOf(Throwable error, Handout handout) {
        Set<Object> names = new LinkedHashSet<>();
        for (Class<?> type = error.getClass(); type != Object.class; type = type.getSuperclass()) {
            names.add(type.getSimpleName());
            names.addAll(Json.list(handout.errors.get(type.getName())));
        }
        return new ArrayList<>(names);
    }

    /** Returns the first of an error's names that is in the plan's `raises`, or null if none is. */
    static String expectedName(Throwable wrapped, CaseEnvironment env) {
        Throwable error = unwrapped(wrapped);
        if (error instanceof Abort) {
            return null;
        }
        for (Object name : typesOf(error, env.program.handout)) {
            if (env.plan.raises.contains(name)) {
                return (String) name;
            }
        }
        return null;
    }

    static String messageOf(Throwable error) {
        try {
            String message = Hashes.withoutAddresses(Objects.toString(error.getMessage(), ""))
                    .replaceAll(" (of|in unnamed) (module|loader) .*", "");
            return message.substring(0, Math.min(message.length(), MAX_MESSAGE));
        } catch (RuntimeException | StackOverflowError overridden) {
            return "";
        }
    }

    /** Returns whether an error, or one of its causes, comes from something that the sandbox does not allow. */
    static boolean wasRefused(Throwable error) {
        Throwable cause = error;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
            boolean lacksThreads = cause instanceof OutOfMemoryError && messageOf(cause).contains("native thread");
            if (isDenied(cause) || lacksThreads || needsScreen(cause)) {
                return true;
            }
            cause = cause.getCause();
        }
        return false;
    }

    private static boolean isDenied(Throwable error) {
        return error instanceof IOException && (DENIALS.contains(error.getClass().getSimpleName())
                || messageOf(error).matches("(?s).*(Permission denied|Operation not permitted"
                        + "|No space left on device|File too large|Too many open files).*"));
    }

    /** A window fails for want of a screen, or sooner if its libraries or fonts are out of reach. */
    private static boolean needsScreen(Throwable error) {
        if (error instanceof LinkageError || error instanceof InternalError) {
            return Arrays.stream(error.getStackTrace()).map(StackTraceElement::getClassName)
                    .anyMatch(name -> name.matches("(javax?|sun)\\.(awt|swing|font|java2d)\\..*"))
                    || messageOf(error).matches(".* (java\\.awt|javax\\.swing)\\..*");
        }
        return List.of("java.awt.HeadlessException", "java.awt.AWTError").contains(error.getClass().getName())
                || error.getClass() == RuntimeException.class && messageOf(error).startsWith("Fontconfig");
    }

    /** Returns the student's frames, outermost first. */
    static List<Object> frames(StackTraceElement[] trace, Program program) {
        Set<Object> distinct = new LinkedHashSet<>();
        for (StackTraceElement frame : trace) {
            Object file = program.sourceFiles.get(frame.getClassName());
            if (file != null && !isScenario(frame.getMethodName()) && distinct.size() < MAX_FRAMES) {
                distinct.add(List.of(file, Math.max(frame.getLineNumber(), 0), frame.getMethodName()));
            }
        }
        List<Object> frames = new ArrayList<>(distinct);
        Collections.reverse(frames);
        return frames;
    }

    /** A scenario is compiled into one of the student's classes, but is on none of its lines. */
    static boolean isScenario(String method) {
        return method.contains("marksheet_run_");
    }

    /** Returns the file and line of the student's code that is running, or null if none is. */
    static Object innermostPlace(Program program) {
        List<Object> frames = frames(new Throwable().getStackTrace(), program);
        return frames.isEmpty() ? null : Json.list(frames.get(frames.size() - 1)).subList(0, 2);
    }
}
