// Prints the methods, properties and types of C# files, by Roslyn with no symbol defined. The format is in index.ts.
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

while (Console.ReadLine() is string path)
{
    var tree = CSharpSyntaxTree.ParseText(File.ReadAllText(path), new CSharpParseOptions(LanguageVersion.Preview));
    if (tree.GetDiagnostics().Any(found => found.Severity == DiagnosticSeverity.Error)) continue;
    Console.WriteLine(path);
    int LineOf(SyntaxToken token) => tree.GetLineSpan(token.Span).EndLinePosition.Line + 1;
    foreach (var node in tree.GetRoot().DescendantNodes())
    {
        SyntaxToken? name = node switch
        {
            BaseTypeDeclarationSyntax type => type.Identifier,
            MethodDeclarationSyntax method => method.Identifier,
            ConstructorDeclarationSyntax constructor => constructor.Identifier,
            PropertyDeclarationSyntax property => property.Identifier,
            LocalFunctionStatementSyntax local => local.Identifier,
            _ => null,
        };
        if (name is not { Text.Length: > 0 } token) continue;
        Console.WriteLine($"\t{token.Text}\t{LineOf(token)}\t{LineOf(node.GetFirstToken())}\t{LineOf(node.GetLastToken())}");
    }
}
