import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints the public top-level classes of the base module's java packages. */
class Names {
    public static void main(String[] args) throws Exception {
        Path base = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
        for (Path file : Files.walk(base.resolve("java")).toList()) {
            String name = base.relativize(file).toString().replace('/', '.');
            if (name.endsWith(".class") && !name.contains("$")) {
                Class<?> type = Class.forName(name.substring(0, name.lastIndexOf('.')), false, null);
                if (Modifier.isPublic(type.getModifiers())) {
                    System.out.println(type.getName());
                }
            }
        }
    }
}
