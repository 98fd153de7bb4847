import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Modifier;
import javax.tools.ToolProvider;

/**
 * Fails if anything public under the given source folders has no Javadoc. Overrides inherit theirs,
 * and in {@code internal} packages only types need one. Doclint's own check would also demand a tag
 * for every parameter.
 */
public final class JavadocCheck {
  private final Trees trees;
  private int checked;
  private int missing;

  private JavadocCheck(Trees trees) {
    this.trees = trees;
  }

  public static void main(String[] folders) throws IOException {
    List<Path> sources = new ArrayList<>();
    for (String folder : folders) {
      try (var files = Files.walk(Path.of(folder))) {
        files.filter(file -> file.toString().endsWith(".java")).forEach(sources::add);
      }
    }
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    var units = files.getJavaFileObjectsFromPaths(sources);
    var task = (JavacTask) compiler.getTask(null, files, null, null, null, units);
    var check = new JavadocCheck(Trees.instance(task));
    for (CompilationUnitTree unit : task.parse()) {
      for (Tree type : unit.getTypeDecls()) {
        check.visit(new TreePath(new TreePath(unit), type), false);
      }
    }
    System.out.printf("Javadoc: %d declarations, %d without.%n", check.checked, check.missing);
    System.exit(check.missing == 0 ? 0 : 1);
  }

  private void visit(TreePath path, boolean inInterface) {
    Tree tree = path.getLeaf();
    boolean internal =
        String.valueOf(path.getCompilationUnit().getPackageName()).matches(".*\\.internal(\\..*)?");
    if (tree instanceof ClassTree type && isPublic(type.getModifiers(), inInterface)) {
      require(path, type.getSimpleName());
      boolean isInterface =
          type.getKind() == Tree.Kind.INTERFACE || type.getKind() == Tree.Kind.ANNOTATION_TYPE;
      type.getMembers().forEach(member -> visit(new TreePath(path, member), isInterface));
    } else if (internal) {
      return;
    } else if (tree instanceof MethodTree method && isPublic(method.getModifiers(), inInterface)) {
      if (!method.getModifiers().getAnnotations().toString().contains("@Override")) {
        require(path, method.getName() + "()");
      }
    } else if (tree instanceof VariableTree field && isPublic(field.getModifiers(), inInterface)) {
      require(path, field.getName());
    }
  }

  private static boolean isPublic(ModifiersTree modifiers, boolean inInterface) {
    Set<Modifier> flags = modifiers.getFlags();
    return flags.contains(Modifier.PUBLIC)
        || flags.contains(Modifier.PROTECTED)
        || (inInterface && !flags.contains(Modifier.PRIVATE));
  }

  private void require(TreePath path, CharSequence name) {
    checked++;
    String comment = trees.getDocComment(path);
    if (comment == null || comment.isBlank()) {
      missing++;
      CompilationUnitTree unit = path.getCompilationUnit();
      long start = trees.getSourcePositions().getStartPosition(unit, path.getLeaf());
      System.out.printf(
          "%s:%d: %s has no Javadoc%n",
          unit.getSourceFile().getName(), unit.getLineMap().getLineNumber(start), name);
    }
  }
}
