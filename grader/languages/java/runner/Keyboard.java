package marksheet_java.runner;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/**
 * This is the keyboard. It gives a line at a time, as a terminal does, so that one Scanner does not take another's
 * input and each prompt is followed by a read. Yet code that asks is told of all the lines that are still to come.
 */
final class Keyboard extends InputStream {
    private static final StackWalker STACK = StackWalker.getInstance();

    private final Console console;
    private ByteArrayInputStream line = new ByteArrayInputStream(new byte[0]);
    /** The code has been told how much is waiting, and may expect one read to give it all. */
    private boolean hasPromised;

    Keyboard(Console console) {
        this.console = console;
    }

    void clear() {
        line = new ByteArrayInputStream(new byte[0]);
        hasPromised = false;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] buffer, int start, int length) {
        int count = readFromLine(buffer, start, length);
        boolean givesAll = hasPromised && count < length && !isForReader();
        while (givesAll && count < length && console.bytesToCome() > 0) {
            count += readFromLine(buffer, start + count, length - count);
        }
        hasPromised = false;
        return count;
    }

    private int readFromLine(byte[] buffer, int start, int length) {
        if (line.available() > 0) {
            console.beginRead(false);
        } else if (length > 0) {
            String text = console.readLine();
            byte[] typed = text == null ? new byte[0] : (text + "\n").getBytes(StandardCharsets.UTF_8);
            line = new ByteArrayInputStream(typed);
        }
        return length == 0 ? 0 : line.read(buffer, start, length);
    }

    @Override
    public int available() {
        if (console.bytesToCome() == 0 || isReadingAhead()) {
            return line.available();
        }
        hasPromised = true;
        return line.available() + console.bytesToCome();
    }

    /** The JDK's buffers also ask what is waiting, in order to take it all. */
    private static boolean isReadingAhead() {
        return STACK.walk(frames -> frames.dropWhile(Keyboard::passesQuestionOn).findFirst())
                .map(StackWalker.StackFrame::getClassName)
                .filter(asker -> asker.startsWith("java.") || asker.startsWith("sun.")).isPresent();
    }

    private static boolean passesQuestionOn(StackWalker.StackFrame frame) {
        String name = frame.getMethodName();
        return frame.getClassName().equals(Keyboard.class.getName())
                || name.equals("available") || name.equals("ready") || name.endsWith("Ready");
    }

    private static boolean isForReader() {
        return STACK.walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(".StreamDecoder")));
    }
}
