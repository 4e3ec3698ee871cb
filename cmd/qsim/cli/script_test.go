package cli_test

import (
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/qsim/cmd/qsim/cli"
	"example.com/qsim/policies"
)

// TestMain puts two programs on PATH: the stock qsim, and customqsim, which also has the admission kind "every_nth".
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"qsim": func() { cli.Main(nil) },
		"customqsim": func() {
			registry := policies.NewRegistry()
			registry.RegisterAdmission("every_nth", everyNthSettings{})
			cli.Main(registry)
		},
	})
}

func TestCommandsPassScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": checkExitStatus},
	})
}

// checkExitStatus implements the script command "exits STATUS[,STATUS...] PROGRAM ARGS...", which fails unless
// PROGRAM exits with one of the statuses.
func checkExitStatus(script *testscript.TestScript, _ bool, args []string) {
	expected := args[0]
	actual := 0
	if err := script.Exec(args[1], args[2:]...); err != nil {
		exitErr, hasExited := errors.AsType[*exec.ExitError](err)
		if !hasExited {
			script.Fatalf("%v", err)
		}
		actual = exitErr.ExitCode()
	}
	if !slices.Contains(strings.Split(expected, ","), strconv.Itoa(actual)) {
		script.Fatalf("exit status is %d, expected %s", actual, expected)
	}
}

// everyNthSettings configures a policy that admits one of every N attempts. Its decisions do not depend on time, so
// a script can predict them in both simulated and live runs.
type everyNthSettings struct {
	N int `key:"n" is:"required,positive" example:"2"`
}

func (everyNthSettings) Traits() policies.Traits {
	return policies.Traits{Stateful: true, RejectsOnArrival: true}
}

func (s everyNthSettings) NewPolicy() policies.AdmissionPolicy { return &everyNthPolicy{n: s.N} }

func (s everyNthSettings) Reconfigure(policy policies.AdmissionPolicy) {
	policy.(*everyNthPolicy).n = s.N
}

type everyNthPolicy struct{ n, arrivalCount int }

func (p *everyNthPolicy) Admit(time.Duration, policies.Arrival, policies.ServerLoad, policies.Random) bool {
	p.arrivalCount++
	return p.arrivalCount%p.n == 0
}
