// Command stylecheck enforces the project's rules for statements that golangci-lint has no check for.
//
//	go run ./internal/stylecheck ./...
package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/singlechecker"
)

var analyzer = &analysis.Analyzer{
	Name: "stylecheck",
	Doc:  "reports side effects in conditions, parallel assignments and unkeyed struct literals",
	Run:  checkFiles,
}

func main() { singlechecker.Main(analyzer) }

func checkFiles(pass *analysis.Pass) (any, error) {
	for _, file := range pass.Files {
		if ast.IsGenerated(file) {
			continue
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.IfStmt:
				checkInitStatement(pass, node.Init)
			case *ast.SwitchStmt:
				checkInitStatement(pass, node.Init)
			case *ast.AssignStmt:
				checkAssignment(pass, node)
			case *ast.CompositeLit:
				checkLiteral(pass, node)
			}
		}
	}
	return nil, nil
}

// checkInitStatement allows only a declaration, or an assignment to err, before a condition.
func checkInitStatement(pass *analysis.Pass, statement ast.Stmt) {
	if statement == nil {
		return
	}
	if assignment, ok := statement.(*ast.AssignStmt); ok {
		assignsOnlyErr := !slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool {
			name := types.ExprString(target)
			return name != "err" && name != "_"
		})
		if assignment.Tok == token.DEFINE || assignsOnlyErr {
			return
		}
	}
	pass.Reportf(statement.Pos(), "side effect in a condition; move it to its own line")
}

// checkAssignment allows a declaration of two variables, and a swap.
func checkAssignment(pass *analysis.Pass, assignment *ast.AssignStmt) {
	valueCount := len(assignment.Rhs)
	if valueCount == 1 || valueCount == 2 && (assignment.Tok == token.DEFINE || isSwap(assignment)) {
		return
	}
	pass.Reportf(assignment.Pos(), "parallel assignment of %d values; write one assignment per line", valueCount)
}

func isSwap(assignment *ast.AssignStmt) bool {
	return types.ExprString(assignment.Lhs[0]) == types.ExprString(assignment.Rhs[1]) &&
		types.ExprString(assignment.Lhs[1]) == types.ExprString(assignment.Rhs[0])
}

// checkLiteral allows unkeyed fields only in the rows of a test's table, whose type is anonymous.
func checkLiteral(pass *analysis.Pass, literal *ast.CompositeLit) {
	if len(literal.Elts) == 0 {
		return
	}
	if _, isKeyed := literal.Elts[0].(*ast.KeyValueExpr); isKeyed {
		return
	}
	literalType := pass.TypesInfo.TypeOf(literal)
	if pointer, ok := literalType.(*types.Pointer); ok {
		literalType = pointer.Elem()
	}
	if _, isStruct := literalType.Underlying().(*types.Struct); !isStruct {
		return
	}
	_, isAnonymous := literalType.(*types.Struct)
	if isAnonymous && strings.HasSuffix(pass.Fset.File(literal.Pos()).Name(), "_test.go") {
		return
	}
	pass.Reportf(literal.Pos(), "struct literal with unkeyed fields; name each field")
}
