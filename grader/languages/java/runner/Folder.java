package marksheet_java.runner;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The working folder, which each case finds as the first did. */
final class Folder {
    private final Path top = Path.of("").toAbsolutePath();
    private final Map<Path, byte[]> files = new HashMap<>();
    private final boolean isInUse;

    Folder(Program program) {
        isInUse = program.usesFiles;
        for (Map.Entry<String, Object> each : program.files.entrySet()) {
            // A name that this system cannot spell is one that the code cannot open either.
            if (each.getKey().chars().allMatch(character -> character < 128) || isUnicode()) {
                files.put(top.resolve(each.getKey()), ((String) each.getValue()).getBytes(StandardCharsets.ISO_8859_1));
            }
        }
    }

    private static boolean isUnicode() {
        return "UTF-8".equals(System.getProperty("sun.jnu.encoding"));
    }

    void restore() {
        if (!isInUse) {
            return;
        }
        try {
            for (Path path : contents()) {
                Files.delete(path);
            }
            for (Map.Entry<Path, byte[]> each : files.entrySet()) {
                Files.createDirectories(each.getKey().getParent());
                Files.write(each.getKey(), each.getValue());
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    List<String> written() {
        List<String> names = new ArrayList<>();
        try {
            for (Path path : isInUse ? contents() : List.<Path>of()) {
                if (Files.isRegularFile(path) && !Arrays.equals(Files.readAllBytes(path), files.get(path))) {
                    names.add(top.relativize(path).toString());
                }
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return names;
    }

    /** What a folder holds comes before the folder. */
    private List<Path> contents() throws IOException {
        try (Stream<Path> paths = Files.walk(top)) {
            return paths.filter(path -> !path.equals(top)).sorted(Comparator.reverseOrder()).toList();
        }
    }
}
