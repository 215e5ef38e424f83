package marksheet_java.runner;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The working folder, which each case finds as the first did. */
final class Folder {
    private final Path top = Path.of("").toAbsolutePath();
    private final Map<Path, byte[]> own = new HashMap<>();
    /** As this case was given them. */
    private final Map<Path, byte[]> files = new HashMap<>();
    private final boolean isInUse;

    Folder(Program program) {
        isInUse = program.usesFiles;
        for (Map.Entry<String, Object> each : program.files.entrySet()) {
            // A name that this system cannot spell is one that the code cannot open either.
            if (each.getKey().chars().allMatch(character -> character < 128) || isUnicode()) {
                own.put(top.resolve(each.getKey()), ((String) each.getValue()).getBytes(StandardCharsets.ISO_8859_1));
            }
        }
    }

    private static boolean isUnicode() {
        return "UTF-8".equals(System.getProperty("sun.jnu.encoding"));
    }

    void restore(Map<String, Object> given, List<Object> cleared) {
        if (!isInUse) {
            return;
        }
        files.clear();
        files.putAll(own);
        files.keySet().removeIf(path -> cleared.contains(nameOf(path)));
        given.forEach((name, text) -> files.put(top.resolve(name), ((String) text).getBytes(StandardCharsets.UTF_8)));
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
                    names.add(nameOf(path));
                }
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return names;
    }

    /** Each name, then its text, or null if it is gone. */
    List<Object> changes() {
        List<Object> found = new ArrayList<>();
        for (String name : written()) {
            try (InputStream file = Files.newInputStream(top.resolve(name))) {
                Collections.addAll(found, name, new String(file.readAllBytes(), StandardCharsets.UTF_8));
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
        files.keySet().stream().filter(Files::notExists).forEach(path -> Collections.addAll(found, nameOf(path), null));
        return found;
    }

    private String nameOf(Path path) {
        return top.relativize(path).toString().replace('\\', '/');
    }

    /** What a folder holds comes before the folder. */
    private List<Path> contents() throws IOException {
        try (Stream<Path> paths = Files.walk(top)) {
            return paths.filter(path -> !path.equals(top)).sorted(Comparator.reverseOrder()).toList();
        }
    }
}
