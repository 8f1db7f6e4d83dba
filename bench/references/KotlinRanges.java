// Prints the functions, types and members of Kotlin files, by the Kotlin compiler. The format is in index.ts.
import com.intellij.openapi.util.Disposer;
import com.intellij.openapi.util.text.StringUtil;
import com.intellij.psi.*;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.*;
import java.nio.file.*;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.config.CompilerConfiguration;
import org.jetbrains.kotlin.psi.*;

public class KotlinRanges {
  static boolean isCode(PsiElement leaf) {
    return !leaf.getText().isBlank() && PsiTreeUtil.getParentOfType(leaf, PsiComment.class, false) == null;
  }

  public static void main(String[] args) throws IOException {
    var environment = KotlinCoreEnvironment.createForProduction(
        Disposer.newDisposable(), new CompilerConfiguration(), EnvironmentConfigFiles.JVM_CONFIG_FILES);
    var factory = new KtPsiFactory(environment.getProject(), false);
    for (var path : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
      var text = Files.readString(Path.of(path)).replace("\r\n", "\n");
      var file = factory.createFile("a.kt", text);
      if (PsiTreeUtil.hasErrorElements(file)) continue;
      System.out.println(path);
      for (var node : PsiTreeUtil.findChildrenOfType(file, KtNamedDeclaration.class)) {
        var isMember = node instanceof KtProperty property && !property.isLocal()
            && PsiTreeUtil.getParentOfType(node, KtNamedFunction.class, KtSecondaryConstructor.class, KtClassInitializer.class) == null;
        if (!(isMember || node instanceof KtNamedFunction || node instanceof KtClassOrObject)) continue;
        if (node.getNameIdentifier() == null) continue;
        PsiElement first = PsiTreeUtil.getDeepestFirst(node), last = PsiTreeUtil.getDeepestLast(node);
        while (!isCode(first)) first = PsiTreeUtil.nextLeaf(first);
        while (!isCode(last) || last.getText().matches("[,;]")) last = PsiTreeUtil.prevLeaf(last);
        System.out.print("\t" + node.getName());
        for (var leaf : new PsiElement[] {node.getNameIdentifier(), first, last}) {
          System.out.print("\t" + (StringUtil.offsetToLineNumber(text, leaf.getTextOffset()) + 1));
        }
        System.out.println();
      }
    }
    System.exit(0);
  }
}
