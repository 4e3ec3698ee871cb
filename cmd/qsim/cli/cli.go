// Package cli is the qsim command: its subcommands, flags and exit statuses. Import it to build a qsim whose
// experiment files can name your own policies:
//
//	func main() {
//		registry := policies.NewRegistry()
//		registry.RegisterAdmission("wait_limit", WaitLimit{})
//		cli.Main(registry)
//	}
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/qsim/diag"
	"example.com/qsim/internal/version"
	"example.com/qsim/policies"
)

// The exit statuses.
const (
	exitSuccess        = 0
	exitAnalysisFailed = 1
	exitInvalidInput   = 2
	exitOtherError     = 3
)

// errAnalysisFailed reports a failed check or a cliff, which the command has already printed.
var errAnalysisFailed = errors.New("a check failed or a cliff was found")

// environment is what the subcommands take from the program that runs them.
type environment struct {
	// registry has the policy kinds that an experiment can name. nil means the built-in kinds.
	registry *policies.Registry
	// setMemoryLimit is called with the value of --max-memory before any run starts.
	setMemoryLimit func(maxBytes int64)
}

// Main runs the command line in os.Args and exits the process. Experiment files can name the policy kinds in
// registry, or the built-in kinds if it is nil.
//
// Main takes over the process: it uses the standard streams, handles SIGINT and SIGTERM, and sets the garbage
// collector's memory limit. The exit status is 0 on success, 1 if a check failed or a cliff was found, 2 if the input
// is invalid or a limit was reached, and 3 after any other error.
func Main(registry *policies.Registry) {
	cobra.EnableCommandSorting = false // The help lists the subcommands in the order in which a new user needs them.
	root := newRootCommand(environment{registry: registry, setMemoryLimit: tuneGarbageCollector})
	root.SetIn(os.Stdin)
	root.SetOut(os.Stdout)
	root.SetErr(os.Stderr)

	ctx, stopSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	exitStatus := executeCommand(ctx, root)
	stopSignals()
	os.Exit(exitStatus)
}

// heapBallast raises the heap size at which the garbage collector first runs. It is never accessed, so it occupies no
// physical memory.
var heapBallast []byte

// tuneGarbageCollector sets a memory limit just above maxBytes, so that garbage cannot double the memory of large
// runs. It also allocates heapBallast, so that a small heap is not collected after every few short runs.
func tuneGarbageCollector(maxBytes int64) {
	const ballastBytes = 16 << 20
	heapBallast = make([]byte, ballastBytes)
	debug.SetMemoryLimit(maxBytes + 3*int64(len(heapBallast)))
}

func newRootCommand(env environment) *cobra.Command {
	root := &cobra.Command{
		Use:   "qsim",
		Short: "Find the load at which a service collapses, and the policies that prevent it",
		Long: `qsim simulates clients, queues and policies that you describe in a TOML file.

Exit status: 0 success, 1 a check failed or a cliff was found, 2 invalid input or a limit reached, 3 any other error.`,
		Example: `  qsim cliff retry-storm         find the collapse and recovery loads of a built-in experiment
  qsim new > my-service.toml     create an experiment file
  qsim run my-service.toml       run its events, sweeps and checks`,
		Version:       version.Release,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newCliffCommand(env),
		newRunCommand(env),
		newListCommand(),
		newNewCommand(),
		newFitCommand(),
		newValidateCommand(env),
		newLiveCommand(env),
		newReportCommand(env),
		newSubmitCommand(env),
		newMergeCommand(env),
	)
	return root
}

// executeCommand runs root, prints its error if there is one, and returns the exit status.
func executeCommand(ctx context.Context, root *cobra.Command) (exitStatus int) {
	defer func() {
		// An unrecovered panic would exit with status 2, which means invalid input.
		if cause := recover(); cause != nil {
			root.PrintErrf("qsim: internal error: %v\n%s", cause, debug.Stack())
			exitStatus = exitOtherError
		}
	}()

	flagsParsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { flagsParsed = true }
	command, err := root.ExecuteContextC(ctx)
	diagnostics, isInvalidInput := errors.AsType[diag.Diagnostics](err)
	switch {
	case err == nil:
		return exitSuccess
	case errors.Is(err, errAnalysisFailed):
		return exitAnalysisFailed
	case isInvalidInput:
		printDiagnostics(root, "", diagnostics)
		return exitInvalidInput
	case !flagsParsed:
		root.PrintErrf("qsim: %v\nSee '%s --help'.\n", err, command.CommandPath())
		return exitInvalidInput
	case ctx.Err() != nil:
		root.PrintErrln("qsim: interrupted; no results were written")
		return exitOtherError
	default:
		root.PrintErrln("qsim:", err)
		return exitOtherError
	}
}
