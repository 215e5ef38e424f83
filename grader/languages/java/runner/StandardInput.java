package marksheet_java.runner;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Scanner;
import marksheet_java.common.Json;

/**
 * Give the keyboard as `System.in`, which the code can close. A closing lasts only until the grader's call returns,
 * since the student cannot know that another will follow. A read is then refused only if `java` would refuse it both at
 * a terminal and from a pipe, where the first reader has buffered all of the input.
 */
final class StandardInput {
    private final CaseEnvironment env;
    private volatile boolean isClosable;
    /** This is what `System.in` has been since it was closed, so its readers have buffered nothing. It may be null. */
    private volatile View closed;
    private volatile List<Object> closedAt;
    private volatile boolean hasRefused;

    StandardInput(CaseEnvironment env) {
        this.env = env;
    }

    void connect() {
        System.setIn(new View());
    }

    /** Opens the stream again, and sets whether the code can close it. Returns whether it could until now. */
    boolean reopen(boolean becomesClosable) {
        boolean wasClosable = isClosable;
        isClosable = becomesClosable;
        closed = null;
        return wasClosable;
    }

    void clear() {
        closed = null;
        closedAt = null;
        hasRefused = false;
    }

    boolean hasBeenClosed() {
        return closedAt != null;
    }

    /** Adds the likely cause to an exception's message, if a read has been refused. A Scanner hides that cause. */
    String explained(String message) {
        if (!hasRefused) {
            return message;
        }
        String place = closedAt.isEmpty() ? "" : " at " + closedAt.get(0) + ", line " + closedAt.get(1);
        return (message.isEmpty() ? "" : message + ". ") + "System.in was closed" + place
                + ". Closing a Scanner or a reader closes it for good, so do that only after the last read";
    }

    private final class View extends InputStream {
        @Override
        public int read() throws IOException {
            return keyboard().read();
        }

        @Override
        public int read(byte[] buffer, int start, int length) throws IOException {
            return keyboard().read(buffer, start, length);
        }

        @Override
        public int available() throws IOException {
            return keyboard().available();
        }

        @Override
        public void close() {
            if (isClosable && closed == null && Aside.depth == 0) {
                closedAt = Json.list(Faults.innermostPlace(env.program));
                closed = new View();
                if (System.in instanceof View) {
                    System.setIn(closed);
                }
            }
        }

        private Keyboard keyboard() throws IOException {
            if (closed == this || closed != null && env.console.hasChangedScanner() && isForScanner()) {
                hasRefused = true;
                throw new IOException("Stream closed");
            }
            return env.console.keyboard;
        }
    }

    private static boolean isForScanner() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(Scanner.class.getName())));
    }
}
