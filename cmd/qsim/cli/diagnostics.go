package cli

import (
	"github.com/spf13/cobra"

	"example.com/qsim/diag"
)

// maxPrintedDiagnostics keeps the first diagnostics within a terminal's scrollback.
const maxPrintedDiagnostics = 100

// printDiagnostics prints one diagnostic per line to standard error, each after prefix.
func printDiagnostics(command *cobra.Command, prefix string, diagnostics diag.Diagnostics) {
	printedCount := min(len(diagnostics), maxPrintedDiagnostics)
	for _, diagnostic := range diagnostics[:printedCount] {
		command.PrintErrln(prefix + diagnostic.Error())
	}
	if omittedCount := len(diagnostics) - printedCount; omittedCount > 0 {
		command.PrintErrf("… and %d more\n", omittedCount)
	}
}

func printWarnings(command *cobra.Command, warnings diag.Diagnostics) {
	printDiagnostics(command, "warning: ", warnings)
}
