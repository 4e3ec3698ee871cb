package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"example.com/qsim/report"
	"example.com/qsim/study"
)

// invocation is one execution of a command that writes results: its analysis, its settings and its terminal output.
type invocation struct {
	analysis report.Analysis
	output   report.OutputConfig
	options  study.Options

	command *cobra.Command
	quiet   bool
	// progress is nil while no progress bar is shown.
	progress *progressBar
}

// runAnalysis runs the analysis, writes its files and prints its results. It returns errAnalysisFailed if they are
// a failure.
func (inv *invocation) runAnalysis() error {
	inv.startProgress()
	fileNames, err := report.Write(inv.command.Context(), inv.analysis, inv.output, inv.options)
	inv.progress.clear()
	if err != nil {
		return err
	}
	return inv.printResults(fileNames)
}

// renderStored is like runAnalysis, but loads the results from stored instead of simulating them.
func (inv *invocation) renderStored(stored *report.StoredResults) error {
	inv.analysis = stored.Analysis()
	inv.output = stored.ResolveOutput(inv.output)
	inv.startProgress()
	fileNames, err := stored.Render(inv.command.Context(), inv.output, inv.options)
	inv.progress.clear()
	if err != nil {
		return err
	}
	return inv.printResults(fileNames)
}

// startProgress creates a progress bar that the runs advance.
func (inv *invocation) startProgress() {
	inv.progress = inv.newProgressBar()
	inv.options.Progress = inv.progress.advance
}

// newProgressBar returns nil with --quiet, or if standard error is not a terminal.
func (inv *invocation) newProgressBar() *progressBar {
	if inv.quiet {
		return nil
	}
	return newProgressBar(inv.command.ErrOrStderr(), inv.analysis.ProgressLabel(inv.output.Shard))
}

// printResults prints the summary, or only the failures with --quiet, and then fileNames. A shard has no summary.
// It returns errAnalysisFailed if the results are a failure.
//
// The files must already be committed, because a write to a closed pipe terminates the process.
func (inv *invocation) printResults(fileNames []string) error {
	if inv.output.Shard != nil {
		inv.printWrittenFiles(fileNames)
		return nil
	}
	inv.printSummary(fileNames)
	if !inv.analysis.Failed() {
		return nil
	}
	if inv.quiet {
		inv.command.Print(inv.analysis.FailureSummary())
	}
	return errAnalysisFailed
}

// printSummary prints the summary and then fileNames, or nothing with --quiet.
func (inv *invocation) printSummary(fileNames []string) {
	if inv.quiet {
		return
	}
	inv.command.Print(inv.analysis.Summary())
	inv.printInfo("") // A blank line separates the summary from the list of files.
	inv.printWrittenFiles(fileNames)
}

func (inv *invocation) printWrittenFiles(fileNames []string) {
	inv.printInfo("Wrote " + inv.output.Directory + ": " + strings.Join(fileNames, ", "))
}

// printWarning prints message to standard error, in place of the progress bar.
func (inv *invocation) printWarning(message string) {
	inv.progress.clear()
	inv.command.PrintErrln(message)
}

// printInfo is like printWarning, but prints nothing with --quiet.
func (inv *invocation) printInfo(message string) {
	if !inv.quiet {
		inv.printWarning(message)
	}
}
