package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/qsim/diag"
	"example.com/qsim/experiments"
	"example.com/qsim/internal/config"
	"example.com/qsim/policies"
	"example.com/qsim/study"
)

// experimentFlags are the flags that modify the experiment which a command's one argument names.
type experimentFlags struct {
	registry *policies.Registry
	// overrides are the values of --set, each in the form PATH=VALUE.
	overrides []string
	variants  []string
	// fromStdin is the value of --stdin, which only qsim run registers.
	fromStdin bool
}

// register adds --set and --variant to command, and makes it take one experiment as its argument.
func (f *experimentFlags) register(command *cobra.Command) {
	command.Args = requireOneExperiment
	command.ValidArgsFunction = completeExperiment
	flags := command.Flags()
	flags.StringArrayVar(&f.overrides, "set", nil, "override a setting in every run, as `PATH=VALUE`; may be repeated")
	flags.StringArrayVar(&f.variants, "variant", nil, "select only the variant with this `NAME`; may be repeated")
	registerFlagCompletion(command, "variant", f.listVariants)
}

func requireOneExperiment(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("expected one experiment, as a file or a name from 'qsim list'; got %d arguments", len(args))
	}
	return nil
}

// listVariants returns all variants of the experiment args[0], or nil if it is missing or invalid.
func (f *experimentFlags) listVariants(args []string) []string {
	if len(args) == 0 {
		return nil
	}
	experiment, err := loadExperiment(args[0], f.registry)
	if err != nil {
		return nil
	}
	plan, err := experiment.Plan()
	if err != nil {
		return nil
	}
	return plan.Variants
}

// loadPlan returns the plan of the experiment that loadModified returns.
func (f *experimentFlags) loadPlan(command *cobra.Command, name string) (*study.Plan, error) {
	experiment, err := f.loadModified(command, name)
	if err != nil {
		return nil, err
	}
	return experiment.Plan()
}

// loadModified loads the experiment called name, and applies --set and --variant to it.
func (f *experimentFlags) loadModified(command *cobra.Command, name string) (experiment *study.Experiment, err error) {
	if f.fromStdin {
		experiment, err = readExperiment(command.InOrStdin(), name, f.registry)
	} else {
		experiment, err = loadExperiment(name, f.registry)
	}
	if err != nil {
		return nil, err
	}
	for _, override := range f.overrides {
		path, value, hasValue := strings.Cut(override, "=")
		if !hasValue {
			const hint = "write PATH=VALUE, such as load=1.5"
			return nil, diag.Diagnostics{{File: "--set", Path: override, Message: "has no value", Hint: hint}}
		}
		experiment.Set(path, value)
	}
	experiment.SelectVariants(f.variants...)
	return experiment, nil
}

// readExperiment parses input as if it were the content of the file at path.
func readExperiment(input io.Reader, path string, registry *policies.Registry) (*study.Experiment, error) {
	text, err := io.ReadAll(io.LimitReader(input, config.MaxFileSize+1)) // The extra byte lets Parse detect excess.
	if err != nil {
		return nil, err
	}
	return study.Parse(path, text, study.WithRegistry(registry))
}

// loadExperiment loads the file called name or, if there is no such file, the built-in experiment of that name.
func loadExperiment(name string, registry *policies.Registry) (*study.Experiment, error) {
	info, err := os.Stat(name)
	isFile := err == nil && !info.IsDir()
	if text, isBuiltIn := experiments.Read(name); isBuiltIn && !isFile {
		return study.Parse(strings.ToLower(name)+".toml", text, study.WithRegistry(registry))
	}
	experiment, err := study.Load(name, study.WithRegistry(registry))
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, diag.NewError(name, pathErr.Err.Error(), suggestExperiment(name))
	}
	return experiment, err
}

// suggestExperiment returns the hint for a name that is neither a readable file nor a built-in experiment.
func suggestExperiment(name string) string {
	if _, err := os.Stat(name + ".toml"); err == nil {
		return fmt.Sprintf("did you mean %q?", name+".toml")
	}
	if closest := diag.FindClosest(name, experiments.Names()); closest != "" {
		return fmt.Sprintf("did you mean the built-in experiment %q?", closest)
	}
	return "specify a TOML file, or a name from 'qsim list'"
}
