// Prints the methods and types of Java files, by javac. The format is in index.ts.
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.util.List;
import javax.tools.*;

public class JavaRanges {
  public static void main(String[] args) throws IOException {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, null);
    for (var path : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
      var errors = new DiagnosticCollector<JavaFileObject>();
      var task = (JavacTask) compiler.getTask(null, files, errors, List.of("-proc:none"), null, files.getJavaFileObjects(path));
      var unit = task.parse().iterator().next();
      if (errors.getDiagnostics().stream().anyMatch(d -> d.getKind() == Diagnostic.Kind.ERROR)) continue;
      System.out.println(path);
      var positions = Trees.instance(task).getSourcePositions();
      new TreeScanner<Void, String>() {
        void print(String name, Tree tree) {
          long first = unit.getLineMap().getLineNumber(positions.getStartPosition(unit, tree));
          long last = unit.getLineMap().getLineNumber(positions.getEndPosition(unit, tree) - 1);
          System.out.println("\t" + name + "\t" + first + "\t" + first + "\t" + last);
        }

        public Void visitClass(ClassTree tree, String outer) {
          var name = tree.getSimpleName().toString();
          if (!name.isEmpty()) print(name, tree);
          return super.visitClass(tree, name);
        }

        public Void visitMethod(MethodTree tree, String outer) {
          print(tree.getName().contentEquals("<init>") ? outer : tree.getName().toString(), tree);
          return super.visitMethod(tree, outer);
        }
      }.scan(unit, "");
    }
  }
}
