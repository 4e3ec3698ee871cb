package live

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
)

// LoadGenerator is an external program that sends the load of a run and measures it.
type LoadGenerator struct {
	// Name is the name of the executable, which must be on the PATH.
	Name string

	buildCommand func(loadParams) (args []string, stdin string)
}

// LoadGenerators maps the values of --load-with to their programs.
var LoadGenerators = map[string]*LoadGenerator{
	"vegeta": {Name: "vegeta", buildCommand: buildVegetaCommand},
	"k6":     {Name: "k6", buildCommand: buildK6Command},
}

// loadParams tells a LoadGenerator to send a GET to url every interval, and to log each one in logFile.
type loadParams struct {
	url, logFile                string
	interval, duration, timeout time.Duration
}

func buildVegetaCommand(params loadParams) (args []string, stdin string) {
	args = []string{
		"attack",
		"-rate", "1/" + params.interval.String(),
		"-duration", params.duration.String(),
		"-timeout", params.timeout.String(),
		"-output", params.logFile,
	}
	return args, "GET " + params.url + "\n"
}

const k6ScriptFormat = `import http from "k6/http";
export const options = { scenarios: { load: {
  executor: "constant-arrival-rate", rate: 1, timeUnit: "%v", duration: "%v", gracefulStop: "%v", preAllocatedVUs: %d,
} } };
export default function () { http.get(%q, { timeout: "%v" }); }
`

func buildK6Command(params loadParams) (args []string, stdin string) {
	args = []string{
		"run", "--no-usage-report", "--quiet",
		"--address", "",
		"--log-output", "none",
		"--out", "json=" + params.logFile,
		"-",
	}
	gracefulStop := params.timeout + time.Second
	// Each request in flight needs a virtual user. There are enough, with a margin, even if every request times out.
	virtualUserCount := 10 + int(1.2*float64(params.timeout)/float64(params.interval))
	script := fmt.Sprintf(
		k6ScriptFormat, params.interval, params.duration, gracefulStop, virtualUserCount, params.url, params.timeout,
	)
	return args, script
}

// runProcess blocks until the program exits, and kills it if ctx is done. An error includes the start of its stderr.
func (g *LoadGenerator) runProcess(ctx context.Context, params loadParams) error {
	args, stdin := g.buildCommand(params)
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, g.Name, args...)
	command.Stdin = strings.NewReader(stdin)
	command.Stderr = &stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w: %.500s", g.Name, err, strings.TrimSpace(stderr.String()))
	}
	return nil
}

// maxGeneratorConcurrency limits rate times timeout. It keeps k6, which needs megabytes for each virtual user,
// within the memory of a laptop.
const maxGeneratorConcurrency = 2000

// validateSpec reports the settings of runSpec that loadParams cannot express.
func (g *LoadGenerator) validateSpec(runSpec *spec.Spec, report diag.Reporter) {
	unsupported := "not supported with " + g.Name + ", which takes only one server, a constant rate and a timeout"
	firstPhase := &runSpec.Phases[0]
	client := firstPhase.Clients[0]
	reportClient := report.WithPrefix(client.Path())

	if len(firstPhase.Clients) > 1 {
		report(firstPhase.Clients[1].Path(), unsupported, "keep only one client")
	}
	if target := firstPhase.Services[firstPhase.ServiceIndex(client.Target)]; target.Tasks > 1 {
		report(target.Path()+".tasks", unsupported, "set tasks = 1")
	}
	rate := client.RateOrUsers(firstPhase.Load)
	switch {
	case client.IsClosedLoop() || client.Arrivals.Kind != spec.ConstantArrivals || rate == 0:
		reportClient("arrivals", unsupported, `set a positive rate, and arrivals = "constant"`)
	case client.Timeout == 0:
		reportClient("timeout", "is required by "+g.Name, `set it, as in timeout = "1s"`)
	case rate*client.Timeout.Seconds() > maxGeneratorConcurrency:
		message := fmt.Sprintf("timeout (%v) times the rate (%g per second) is over the limit of %d for %s",
			client.Timeout, rate, maxGeneratorConcurrency, g.Name)
		reportClient("timeout", message, "lower the timeout or the rate")
	}
	if client.SendsDeadline() {
		reportClient("send_deadline", "is true, but "+g.Name+" sends no deadline", "set send_deadline = false")
	}
	for _, key := range listPolicyKeys(client.CallerConfig) {
		reportClient(key, unsupported, "remove it")
	}
	for _, phase := range runSpec.Phases {
		if phase.Clients[0] != client || phase.Load != firstPhase.Load {
			report("event", unsupported, "make the events change only services")
		}
	}
}

// listPolicyKeys returns the keys that callerConfig sets, other than timeout and send_deadline.
func listPolicyKeys(callerConfig policies.CallerConfig) (keys []string) {
	supported := policies.CallerConfig{Timeout: callerConfig.Timeout, SendDeadline: callerConfig.SendDeadline}
	baseline := config.Encode(&supported)
	for _, field := range config.Encode(&callerConfig).Fields {
		baselineValue := baseline.At(field.Key)
		if baselineValue == nil || baselineValue.String() != field.Value.String() {
			keys = append(keys, field.Key)
		}
	}
	return keys
}
