package marksheet_java.runner;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import marksheet_java.common.Json;
import marksheet_java.common.Pipe;

/** Serve the requests of protocol/requests.py for one compiled program. */
public final class Session {
    private static final long STACK_BYTES = 16 << 20;
    private static final long NOTICEABLE_NANOSECONDS = 20_000_000;
    private static final Map<String, String> REPLY_KINDS = Map.of(
            "cases", "outcome", "survey", "surveyed", "serve", "served", "scout", "scouted");

    volatile String replyKind = "value";
    private final Pipe pipe;
    private final Clock clock = new Clock();
    private final CaseEnvironment env;
    private final Lender lender;
    private long began;
    private int operationsUnderWay;
    /** This is freed when memory runs out, so that the failure can still be reported. */
    private byte[] reserve = new byte[1 << 21];

    public Session(Pipe pipe, Map<String, Object> setup) {
        this.pipe = pipe;
        env = new CaseEnvironment(new Program(setup), pipe, clock);
        lender = new Lender(env, pipe);
        env.console.onRequest = this::take;
        Hangs.hasIterated = new boolean[env.program.loops.size()];
        Hook.env = env;
        Hook.interception = new Interception(env, pipe);
        Hook.answers = new AnswerVariables(env);
    }

    public static void main(String[] args) throws InterruptedException {
        Pipe pipe = Pipe.open();
        Session session = new Session(pipe, pipe.receive());
        Thread worker = new Thread(session.clock.group, session::serve, "main", STACK_BYTES);
        worker.start();
        session.watch(worker);
    }

    /** Ends the JVM once a call is out of time. */
    void watch(Thread worker) throws InterruptedException {
        try {
            clock.watch(Hangs::forget, () -> endForTime(worker));
        } catch (OutOfMemoryError exhausted) {
            Runtime.getRuntime().halt(Pipe.EXIT_OUT_OF_MEMORY);
        }
    }

    private void serve() {
        int status = 1;
        try {
            while (true) {
                take(pipe.receive());
            }
        } catch (OutOfMemoryError exhausted) {
            status = Pipe.EXIT_OUT_OF_MEMORY;
        } finally {
            Runtime.getRuntime().halt(status);
        }
    }

    public void take(Map<String, Object> request) {
        String kind = (String) request.get("kind");
        replyKind = REPLY_KINDS.getOrDefault(kind, "value");
        if (request.containsKey("plan")) {
            env.plan = new Plan(Json.map(request.get("plan")));
            Hook.interception.usePlan(env.plan);
        }
        // Each case has a reply of its own, and any other request has one.
        for (Object part : kind.equals("cases") ? Json.list(request.get("cases")) : List.<Object>of(request)) {
            began = System.nanoTime();
            clock.start(env.plan.seconds);
            Map<String, Object> reply = attempt(kind, Json.map(part));
            clock.pause();
            if (!pipe.send(reply)) {
                pipe.send(Json.of("kind", replyKind, "fault", Wire.tooLong().fault));
            }
        }
    }

    private Map<String, Object> attempt(String kind, Map<String, Object> request) {
        Map<String, Object> reply = Json.of("kind", replyKind);
        env.pendingAbort = null;
        try {
            perform(kind, request, reply);
            env.throwIfAborted();
        } catch (RuntimeException | Error error) {
            noteFault(env.pendingAbort != null ? env.pendingAbort : error, reply);
        }
        env.console.take(env.plan.marksOutput()).forEach(reply::putIfAbsent);
        reply.put("overflowed", env.hasOverflowed);
        if (kind.equals("cases") && env.plan.twice && !reply.containsKey("fault") && canTypeAgain(request)) {
            boolean hasClosedInput = env.console.input.hasBeenClosed();
            Map<String, Object> again = attempt("again", request);
            if (hasClosedInput && hasMetClosedReader(again)) {
                return reply; // The reader is kept in a field, and the student cannot know of the second call.
            }
            if (again.containsKey("fault") || !again.get("observed").equals(reply.get("observed"))) {
                reply.putAll(Json.of("again", again, "drew", env.hasUsedRandom));
                reply.put("is_last", again.containsKey("is_last"));
            }
        }
        return reply;
    }

    private static boolean hasMetClosedReader(Map<String, Object> reply) {
        return String.valueOf(Json.map(reply.get("fault")).get("message")).matches(".*(Scanner|Stream) closed");
    }

    /** A Scanner that outlives the call stays at the end of its input, and a library's is not the student's choice. */
    private boolean canTypeAgain(Map<String, Object> input) {
        return !input.containsKey("input") || !env.console.hasReadPastEnd() && !env.loader().hasLoadedLibrary;
    }

    private void noteFault(Throwable error, Map<String, Object> reply) {
        boolean isOutOfMemory = Faults.unwrapped(error) instanceof OutOfMemoryError;
        if (isOutOfMemory) {
            reserve = null;
            env.abandon();
        }
        Map<String, Object> fault = Faults.describe(error, env);
        if (fault.get("kind").equals("exit") && env.plan.form.equals("program")) {
            reply.put("observed", Observer.effects(env, env.exitStatus));
            if (!env.shutdown.otherThreads().isEmpty()) {
                reply.put("is_last", true); // They would run on in the next case.
            }
            return; // That is one way for a program to finish.
        }
        reply.put("fault", fault);
        if (fault.get("kind").equals("input") && env.plan.form.equals("program")) {
            reply.put("observed", Observer.effects(env, 0)); // The grader may find that it only paused.
        }
        boolean wasStopped = Faults.unwrapped(error) instanceof Abort
                && List.of("input", "output", "sleep").contains(fault.get("kind"));
        if (reserve == null || wasStopped) {
            reply.put("is_last", true);
        }
    }

    private void perform(String kind, Map<String, Object> request, Map<String, Object> reply) {
        switch (kind) {
            case "cases" -> runCase(request, reply);
            case "again" -> observe(request, reply);
            case "survey" -> load(Map.of());
            case "scout" -> reply.put("sightings", Scouting.sightings(env, request, this::beforeCall));
            case "serve" -> lender.serve(request, reply);
            case "seed" -> env.reseed(request.get("seed"));
            case "read" -> reply.put("value", read((String) request.get("name")));
            case "load" -> {
                load(request);
                reply.put("value", Wire.encode(env.checks.lend(Operations.MODULE)));
            }
            default -> operate(request, reply);
        }
    }

    private void operate(Map<String, Object> request, Map<String, Object> reply) {
        env.console.begin(null, false, true);
        List<Object> args = new ArrayList<>(Json.list(request.get("args")));
        args.addAll(Json.map(request.get("kwargs")).values());
        Side side = env.checks;
        List<Object> result = new ArrayList<>();
        operationsUnderWay++;
        try {
            args = side.decoded(args, request.get("updates"));
            List<String> keywords = new ArrayList<>(Json.map(request.get("kwargs")).keySet());
            result.add(new Operations(env, side).perform((String) request.get("operation"), args, keywords));
            reply.put("value", side.encoded(result).get(0));
        } finally {
            if (!reply.containsKey("value")) { // What could not be sent is dropped.
                side.takeUpdates();
            }
            if (--operationsUnderWay == 0) { // A check that types a line may make calls meanwhile.
                side.endCall();
            }
            reply.put("updates", side.takeUpdates());
        }
    }

    private void load(Map<String, Object> input) {
        Hook.interception.beginCase();
        env.load(input);
    }

    private void runCase(Map<String, Object> input, Map<String, Object> reply) {
        Ties.begin(env.plan.turnedTies);
        Rounding.begin();
        load(input);
        List<Object> printedAt = new ArrayList<>();
        env.console.printedAt = env.plan.traces ? printedAt : null;
        try {
            observe(input, reply);
        } finally {
            env.console.printedAt = null;
            reply.putAll(Json.of("ties", Ties.count, "was_refused", env.wasRefused));
            if (env.program.watchesCalls) {
                reply.put("calls", CallWatch.report());
            }
            if (env.plan.traces) {
                reply.putAll(Json.of("printed_at", printedAt, "wrote", env.folder.written()));
            }
        }
    }

    private void observe(Map<String, Object> input, Map<String, Object> reply) {
        Object typed = input.getOrDefault("input", env.plan.form.equals("program") ? List.of() : null);
        env.console.begin(typed, env.plan.marksOutput(), false);
        long before = env.plan.measuresCpu ? Clock.ownNanoseconds() : 0;
        try {
            new Observer(env, this::beforeCall).observe(input, reply);
        } finally {
            if (env.plan.measuresCpu) {
                reply.put("cpu", (Clock.ownNanoseconds() - before) / 1e9);
            }
        }
    }

    /** Gives the next call the whole time limit, both here and in the grader, which watches from outside. */
    private void beforeCall() {
        clock.restart();
        if (System.nanoTime() - began > NOTICEABLE_NANOSECONDS) {
            pipe.send(Json.of("kind", "call"));
            began = System.nanoTime();
        }
    }

    private static String read(String name) {
        try {
            return new String(Files.readAllBytes(Path.of(name)), StandardCharsets.UTF_8);
        } catch (IOException error) {
            throw new Calls.Thrown(error);
        }
    }

    private void endForTime(Thread worker) {
        Map<String, Object> reply = Json.of("kind", replyKind, "is_last", true);
        if (env.pendingAbort != null) {
            noteFault(env.pendingAbort, reply);
        } else {
            List<Object> frames = Hangs.frames(Clock.innermostFrames(worker), env.program);
            reply.put("fault", Json.of("kind", "time", "frames", frames));
        }
        reply.putAll(env.console.take(!reply.containsKey("fault") && env.plan.marksOutput()));
        pipe.send(reply);
        Runtime.getRuntime().halt(Pipe.EXIT_PIPE_CLOSED);
    }
}
