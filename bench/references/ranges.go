// Prints the functions and types of Go files, by go/parser. The format is in index.ts.
package main

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

func main() {
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, paths.Text(), nil, 0)
		if err != nil {
			continue
		}
		fmt.Println(paths.Text())
		line := func(at token.Pos) int { return files.PositionFor(at, false).Line }
		ast.Inspect(file, func(node ast.Node) bool {
			var name *ast.Ident
			switch found := node.(type) {
			case *ast.FuncDecl:
				name = found.Name
			case *ast.TypeSpec:
				name = found.Name
			default:
				return true
			}
			fmt.Printf("\t%s\t%d\t%d\t%d\n", name.Name, line(name.Pos()), line(node.Pos()), line(node.End()))
			return true
		})
	}
}
