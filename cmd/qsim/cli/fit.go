package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/qsim/diag"
	"example.com/qsim/integrations/fit"
	"example.com/qsim/internal/config"
	"example.com/qsim/internal/measurement"
)

type fitFlags struct {
	unit, match string
	// aliases are the values of --as, each in the form NAME=MEANING.
	aliases []string
}

func newFitCommand() *cobra.Command {
	var f fitFlags
	command := &cobra.Command{
		Use:   "fit FILE...",
		Short: "Print an experiment fitted to a load test or to monitoring data",
		Long: `Print an experiment fitted to the output of vegeta, k6 or Prometheus, or to a CSV file.
It estimates the worker count and the service time, reports the goodness of fit, and marks each guessed value.
A FILE may be gzipped, and - is standard input.`,
		Example: `  qsim fit light.bin heavy.bin > my-service.toml
  qsim fit k6.json.gz --match /checkout
  qsim fit grafana.csv --as Value=p99_ms`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.fitExperiment,
	}
	flags := command.Flags()
	flags.StringVar(&f.unit, "unit", "", "read latencies that have no unit in this `UNIT`: ns, us, ms or s")
	flags.StringVar(&f.match, "match", "",
		"keep only the requests, columns or series whose URL or name contains this `TEXT`")
	flags.StringArrayVar(&f.aliases, "as", nil,
		"read a column or series as if it had another name, as `NAME=MEANING`; may be repeated")
	registerFlagChoices(command, "unit", []string{"ns", "us", "ms", "s"})
	return command
}

// fitExperiment prints the experiment that fits the files at paths to standard output, and the warnings and the
// goodness of fit to standard error.
func (f *fitFlags) fitExperiment(command *cobra.Command, paths []string) error {
	data, err := f.readMeasurements(command, paths)
	if err != nil {
		return err
	}
	model, err := fit.Fit(command.Context(), data)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprint(command.OutOrStdout(), model.TOML()); err != nil {
		return err
	}
	printWarnings(command, model.Warnings)
	command.PrintErrln(model.Summary())
	return nil
}

func (f *fitFlags) readMeasurements(command *cobra.Command, paths []string) (*measurement.Data, error) {
	reader, err := f.newReader()
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		err := addMeasurements(command, reader, path)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			const hint = "specify a file from vegeta, k6 or Prometheus, or a CSV file"
			return nil, diag.NewError(path, pathErr.Err.Error(), hint)
		}
		if err != nil {
			return nil, err
		}
	}
	return reader.Data()
}

// newReader validates --unit and --as.
func (f *fitFlags) newReader() (*measurement.Reader, error) {
	unit, isKnown := config.Unit(f.unit)
	if !isKnown && f.unit != "" {
		return nil, diag.NewError("--unit", fmt.Sprintf("%q is not a unit of time", f.unit), "write ns, us, ms or s")
	}
	meaningsByName := map[string]string{}
	for _, alias := range f.aliases {
		name, meaning, hasMeaning := strings.CutLast(alias, "=") // The name of a series can also contain "=".
		if !hasMeaning {
			const hint = "write NAME=MEANING, such as Value=p99_ms"
			return nil, diag.Diagnostics{{File: "--as", Path: alias, Message: "has no =MEANING", Hint: hint}}
		}
		meaningsByName[strings.ToLower(strings.TrimSpace(name))] = meaning
	}
	return &measurement.Reader{DefaultUnit: unit, Match: f.match, Aliases: meaningsByName, FormatOption: formatFlag}, nil
}

// formatFlag formats an option of the measurement reader, for a hint, as the flag of the same name.
func formatFlag(name, value string) string { return "--" + name + " " + value }

// addMeasurements adds the file at path to reader. The path "-" is standard input.
func addMeasurements(command *cobra.Command, reader *measurement.Reader, path string) error {
	if path == "-" {
		return reader.AddFile("standard input", command.InOrStdin())
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // Closing a read-only file cannot lose data.
	return reader.AddFile(path, file)
}
