package marksheet_java.runner;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import marksheet_java.common.Json;
import marksheet_java.common.Pipe;

/** The screen and keyboard that student code sees. */
final class Console {
    private static final int MAX_OUTPUT_BYTES = 1 << 20;
    private static final int MAX_DEBUG_BYTES = 2000;
    private static final int MAX_ENDINGS = 100;

    final InputStream keyboard = new Keyboard();
    final OutputStream screen = new Screen();
    /** Where each line of output was printed. Null unless that is wanted. */
    List<Object> printedAt;
    /** In the reference, while it stands in: reads a line from the student's keyboard. */
    Supplier<String> borrowedKeyboard;
    Consumer<Map<String, Object>> onRequest;
    int mutings;
    private final Stage stage;
    private final Pipe pipe;
    private final ByteArrayOutputStream fresh = new ByteArrayOutputStream();
    private final ByteArrayOutputStream errors = new ByteArrayOutputStream();
    private Transcript transcript = new Transcript();
    /** Null where the case has no input at all. */
    private Iterator<Object> typed;
    private ByteArrayInputStream line = new ByteArrayInputStream(new byte[0]);
    private boolean isMarked;
    private boolean asks;
    private boolean isAtLineStart;
    private long room;
    private int endings;

    Console(Stage stage, Pipe pipe) {
        this.stage = stage;
        this.pipe = pipe;
    }

    /** Undo whatever an earlier case did to the standard streams. */
    void connect() {
        System.setIn(keyboard);
        System.setOut(unclosable(screen));
        System.setErr(unclosable(new OutputStream() {
            @Override
            public void write(int each) {
                if (errors.size() < MAX_DEBUG_BYTES) {
                    errors.write(each);
                }
            }
        }));
    }

    private static PrintStream unclosable(OutputStream device) {
        return new PrintStream(device, true, StandardCharsets.UTF_8) {
            @Override
            public void close() {
                flush();
            }
        };
    }

    /** Start a clear screen. Output that is `marked` ends the call when it overflows. */
    synchronized void begin(Object lines, boolean marked, boolean asksTheGrader) {
        typed = lines == null ? null : Json.list(lines).iterator();
        isMarked = marked;
        asks = asksTheGrader;
        transcript = new Transcript();
        line = new ByteArrayInputStream(new byte[0]);
        fresh.reset();
        errors.reset();
        room = MAX_OUTPUT_BYTES;
        isAtLineStart = true;
        endings = 0;
        mutings = 0;
    }

    /** What was printed since the last take, as the fields of a message. */
    synchronized Map<String, Object> take(boolean inFull) {
        collect();
        Map<String, Object> taken = transcript.summary(inFull ? 0 : MAX_DEBUG_BYTES);
        if (errors.size() > 0) {
            taken.put("stderr", Hashes.withoutAddresses(errors.toString(StandardCharsets.UTF_8)));
        }
        transcript = new Transcript();
        errors.reset();
        return taken;
    }

    boolean hasRunDry() {
        return endings > 0;
    }

    /** Null at the end of the input. */
    String readLine() {
        stage.raiseIfStopped();
        synchronized (this) {
            collect();
            transcript.ask();
        }
        String text = typed == null ? askedFor() : typed.hasNext() ? (String) typed.next() : null;
        // Reading to the end is right, but a loop that goes on asking must not.
        if (text == null && (typed == null || ++endings > MAX_ENDINGS)) {
            throw stage.stop(Stop.of("input", ""));
        }
        transcript.echo(text == null ? "" : text + "\n");
        return text;
    }

    private String askedFor() {
        if (borrowedKeyboard != null) {
            return borrowedKeyboard.get();
        }
        if (!asks) {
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
        stage.clock.restart();
        return text;
    }

    private void collect() {
        transcript.add(fresh.toString(StandardCharsets.UTF_8));
        fresh.reset();
    }

    private synchronized void print(byte[] data, int start, int length) {
        if (mutings > 0 || stage.pending != null) {
            return;
        }
        int kept = (int) Math.max(0, Math.min(length, room));
        fresh.write(data, start, kept);
        room -= length;
        for (int at = start; printedAt != null && at < start + kept; at++) {
            if (isAtLineStart) {
                printedAt.add(Faults.innermostPlace(stage.program));
            }
            isAtLineStart = data[at] == '\n';
        }
        if (room < 0 && isMarked) {
            throw stage.stop(Stop.of("output", ""));
        }
    }

    private final class Screen extends OutputStream {
        @Override
        public void write(int each) {
            print(new byte[] {(byte) each}, 0, 1);
        }

        @Override
        public void write(byte[] data, int start, int length) {
            print(data, start, length);
        }
    }

    /** A line at a time, as a terminal gives them, so that one Scanner does not take another's input. */
    private final class Keyboard extends InputStream {
        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] buffer, int start, int length) {
            if (line.available() == 0 && length > 0) {
                String text = readLine();
                line = new ByteArrayInputStream(
                        text == null ? new byte[0] : (text + "\n").getBytes(StandardCharsets.UTF_8));
            }
            return length == 0 ? 0 : line.read(buffer, start, length);
        }

        @Override
        public int available() {
            return line.available();
        }
    }
}
