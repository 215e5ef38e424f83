package marksheet_java.runner;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import marksheet_java.common.Json;
import marksheet_java.common.Pipe;

/** Provide the screen and the keyboard that student code sees. */
final class Console {
    private static final int MAX_OUTPUT_BYTES = 1 << 20;
    private static final int MAX_DEBUG_BYTES = 2000;
    private static final int MAX_READS_PAST_END = 100;
    private static final int MAX_PAUSES = 5000;
    private static final int MAX_READS_PLACED = 1000;

    final Keyboard keyboard = new Keyboard(this);
    final StandardInput input;
    final OutputStream screen = new Screen();
    final OutputStream errorScreen = new OutputStream() {
        @Override
        public void write(int value) {
            if (errors.size() < MAX_DEBUG_BYTES) {
                errors.write(value);
            }
        }
    };
    /** This records where each line of the screen was printed. It is null unless the plan traces. */
    List<Object> printedAt;
    /** While the reference stands in, this reads a line from the student's keyboard. */
    Supplier<String> borrowedKeyboard;
    /** This handles a request that arrives while the code waits for a check to type a line. */
    Consumer<Map<String, Object>> onRequest;
    /** Output is thrown away while this is above zero. */
    int muteDepth;
    private final CaseEnvironment env;
    private final Pipe pipe;
    private final ByteArrayOutputStream uncollected = new ByteArrayOutputStream();
    private final ByteArrayOutputStream errors = new ByteArrayOutputStream();
    /** The statements at these places have taken a line. */
    private final Set<Object> answered = new HashSet<>();
    private Transcript transcript = new Transcript();
    /** This gives the case's lines of input, and is null if the case has no input at all. */
    private Iterator<Object> typed;
    private int bytesToCome;
    private Terminal terminal;
    /** The code last used this Scanner, which may be one for a file or a text. */
    private Object lastScanner;
    private Object keyboardScanner;
    /** The code has prompted for a line that it will throw away. */
    private boolean isPausing;
    private boolean isMarked;
    private boolean asksGrader;
    private boolean isAtLineStart;
    private long bytesLeft;
    private int readsPastEnd;
    private int linesRead;
    private int pauses;

    Console(CaseEnvironment env, Pipe pipe) {
        this.env = env;
        this.pipe = pipe;
        input = new StandardInput(env);
    }

    /** Undoes whatever an earlier case did to the standard streams. */
    void connect() {
        input.connect();
        System.setOut(unclosable(screen));
        System.setErr(unclosable(errorScreen));
        terminal = null;
    }

    private static PrintStream unclosable(OutputStream device) {
        return new PrintStream(device, true, StandardCharsets.UTF_8) {
            @Override
            public void close() {
                flush();
            }
        };
    }

    /** Clears the screen and sets the input. If output is `marked`, too much of it ends the call. */
    synchronized void begin(Object lines, boolean marked, boolean asksTheGrader) {
        typed = lines == null ? null : Json.list(lines).iterator();
        isMarked = marked;
        asksGrader = asksTheGrader;
        transcript = new Transcript();
        keyboard.clear();
        input.clear();
        bytesToCome = 0;
        for (Object text : Json.list(lines)) {
            bytesToCome += sizeOfLine((String) text);
        }
        uncollected.reset();
        errors.reset();
        bytesLeft = MAX_OUTPUT_BYTES;
        isAtLineStart = true;
        readsPastEnd = 0;
        linesRead = 0;
        pauses = 0;
        answered.clear();
        lastScanner = null;
        keyboardScanner = null;
        isPausing = false;
        muteDepth = 0;
    }

    /** Returns what was printed since this was last called, as the fields of a message. */
    synchronized Map<String, Object> take(boolean inFull) {
        collect();
        Map<String, Object> taken = transcript.fields(inFull ? Integer.MAX_VALUE : MAX_DEBUG_BYTES);
        if (errors.size() > 0) {
            taken.put("stderr", Hashes.withoutAddresses(errors.toString(StandardCharsets.UTF_8)));
        }
        transcript = new Transcript();
        errors.reset();
        return taken;
    }

    /** Returns the size of the lines that have not been read yet, as far as the code may know it. */
    int bytesToCome() {
        return env.program.hasPlainInput ? 0 : bytesToCome;
    }

    private static int sizeOfLine(String text) {
        return text.getBytes(StandardCharsets.UTF_8).length + 1;
    }

    /** Returns what `System.console()` gives. */
    synchronized Terminal terminal() {
        if (terminal == null && !env.program.hasPlainInput) {
            terminal = new Terminal(this);
        }
        return terminal;
    }

    boolean hasReadPastEnd() {
        return readsPastEnd > 0;
    }

    /** Returns the next line, or null at the end of the input. */
    String readLine() {
        env.throwIfAborted();
        beginRead(true);
        String text = null;
        if (typed == null) {
            text = lineFromElsewhere();
        } else if (typed.hasNext()) {
            text = (String) typed.next();
            bytesToCome -= sizeOfLine(text);
        }
        boolean isRepeat = text == null && answered.contains(Faults.innermostPlace(env.program));
        if (text != null && ++linesRead <= MAX_READS_PLACED) {
            answered.add(Faults.innermostPlace(env.program));
        }
        // A statement that has taken a line is no pause: it may be counting them.
        if (text == null && isPausing && !isRepeat && !asksGrader && ++pauses <= MAX_PAUSES) {
            text = "";
        }
        isPausing = false;
        keyboardScanner = lastScanner;
        transcript.endRead(text == null ? null : text + "\n", isRepeat);
        // Code may read to the end of its input, but a loop that goes on asking is stopped.
        if (text == null && (typed == null && borrowedKeyboard == null || ++readsPastEnd > MAX_READS_PAST_END)) {
            throw env.abort(Abort.of("input", ""));
        }
        return text;
    }

    /** Notes a read that a Scanner may serve from the rest of an earlier line, unseen by the keyboard. */
    synchronized void beforeScan(Object scanner, boolean discardsLine) {
        lastScanner = scanner;
        isPausing = discardsLine && (uncollected.size() > 0 || transcript.isWaiting());
        if (scanner == keyboardScanner) {
            beginRead(false);
        }
    }

    /** Returns whether the Scanner that was used last is another than the one that took the last line. */
    synchronized boolean hasChangedScanner() {
        return lastScanner != keyboardScanner;
    }

    /** A read that takes no new line is noted only if something was written before it. */
    synchronized void beginRead(boolean takesLine) {
        if (uncollected.size() > 0) {
            collect();
        }
        if (takesLine ? transcript.isWaiting() : !transcript.hasNewText()) {
            return;
        }
        transcript.beginRead();
        if (printedAt != null && isAtLineStart) {
            printedAt.add(null);
        }
        isAtLineStart = true;
    }

    private String lineFromElsewhere() {
        if (borrowedKeyboard != null) {
            return borrowedKeyboard.get();
        }
        if (!asksGrader) {
            return null;
        }
        Map<String, Object> message = take(true);
        message.put("kind", "input");
        pipe.send(message);
        Map<String, Object> answer = pipe.receive();
        for (; !answer.get("kind").equals("typed"); answer = pipe.receive()) {
            onRequest.accept(answer); // Before it answers, a check may call the code.
        }
        String text = (String) answer.get("line");
        env.clock.restart();
        return text;
    }

    private void collect() {
        transcript.add(uncollected.toString(StandardCharsets.UTF_8));
        uncollected.reset();
    }

    private synchronized void print(byte[] data, int start, int length) {
        if (muteDepth > 0 || env.pendingAbort != null) {
            return;
        }
        int kept = (int) Math.max(0, Math.min(length, bytesLeft));
        uncollected.write(data, start, kept);
        bytesLeft -= length;
        isPausing = false;
        for (int at = start; printedAt != null && at < start + kept; at++) {
            if (isAtLineStart) {
                printedAt.add(Faults.innermostPlace(env.program));
            }
            isAtLineStart = data[at] == '\n';
        }
        if (bytesLeft < 0 && isMarked) {
            throw env.abort(Abort.of("output", ""));
        }
    }

    private final class Screen extends OutputStream {
        @Override
        public void write(int value) {
            print(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] data, int start, int length) {
            print(data, start, length);
        }
    }
}
