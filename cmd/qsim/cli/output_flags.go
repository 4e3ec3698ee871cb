package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"example.com/qsim/report"
)

// outputFlags select where results are written, in which formats, and how much is printed.
type outputFlags struct {
	directory   string
	formatNames []string
	quiet       bool
}

// register adds --out, --formats and --quiet to command. defaultFormatNames is nil if the default depends on stored
// results.
func (f *outputFlags) register(command *cobra.Command, defaultFormatNames []string) {
	flags := command.Flags()
	flags.StringVar(&f.directory, "out", "", "write the results to this `DIR`")
	flags.StringSliceVar(&f.formatNames, "formats", defaultFormatNames, describeFormatsFlag(report.FormatNames()))
	flags.BoolVar(&f.quiet, "quiet", false, "print only errors, warnings and failed checks")
	registerFlagChoices(command, "formats", report.FormatNames())
	cobra.CheckErr(command.MarkFlagDirname("out"))
}

func describeFormatsFlag(formatNames []string) string {
	return "write this `LIST` of formats, from " + strings.Join(formatNames, ", ")
}

// newInvocation returns an invocation with the output that the flags select. Its Directory is empty without --out,
// and its Formats are nil if --formats has neither a value nor a default.
func (f *outputFlags) newInvocation(command *cobra.Command) (*invocation, error) {
	inv := &invocation{command: command, quiet: f.quiet}
	inv.output = report.OutputConfig{Directory: f.directory, Info: inv.printInfo, Warn: inv.printWarning}
	if f.formatNames != nil {
		formats, err := report.ParseFormats(f.formatNames)
		if err != nil {
			return nil, err
		}
		inv.output.Formats = formats
	}
	return inv, nil
}
