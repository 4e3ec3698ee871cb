package experiment

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/internal/measurement"
	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// Input summarizes a measurement file that an arrival trace or an empirical distribution reads.
// The summary is enough to describe a run, but not to simulate it.
type Input struct {
	InputRef
	SHA256 string `json:"sha256"`
	// MeanNs is the mean of a distribution, in nanoseconds.
	MeanNs float64 `json:"mean_ns,omitempty"`
	// Length and RequestCount describe a trace.
	Length       time.Duration `json:"length_ns,omitempty"`
	RequestCount float64       `json:"requests,omitempty"`
}

// InputRef is an experiment's reference to a measurement file.
type InputRef struct {
	// Kind is "trace" or "empirical".
	Kind string `json:"kind"`
	// File, Unit and Match are the settings with those keys, as written.
	File  string `json:"file"`
	Unit  string `json:"unit,omitempty"`
	Match string `json:"match,omitempty"`
}

// The values of InputRef.Kind.
const (
	traceKind     = "trace"
	empiricalKind = "empirical"
)

// inputCache reads each input once, however many points use it. It is safe for concurrent use.
type inputCache struct {
	directory string // relative paths resolve against it
	mutex     sync.Mutex
	entries   map[InputRef]*loadedInput
}

// loadedInput is the result of reading one input: a distribution or a trace, according to its Kind, or an error.
type loadedInput struct {
	Input
	distribution sim.Distribution
	trace        *spec.ArrivalTrace
	warnings     diag.Diagnostics
	err          error
}

// storedDistribution replaces an empirical distribution whose file is not read. Its mean is not rounded.
type storedDistribution struct {
	sim.Distribution
	meanNs float64
}

// Mean implements sim.Distribution.
func (d storedDistribution) Mean() float64 { return d.meanNs }

// newInputCache returns a cache that already contains placeholders for storedInputs.
func newInputCache(directory string, storedInputs []Input) *inputCache {
	cache := &inputCache{directory: directory, entries: map[InputRef]*loadedInput{}}
	for _, input := range storedInputs {
		constant := sim.Constant(sim.DurationFromNanos(input.MeanNs))
		cache.entries[input.InputRef] = &loadedInput{
			Input:        input,
			distribution: storedDistribution{Distribution: constant, meanNs: input.MeanNs},
			trace: &spec.ArrivalTrace{
				Times:  []time.Duration{0, input.Length},
				Counts: []float64{0, input.RequestCount},
			},
		}
	}
	return cache
}

// attachData is the decoder's AfterDecode hook. If target is a distribution or an arrival process that refers to a
// file, attachData stores the content of the file in it.
func (c *inputCache) attachData(target any, table *config.Node) diag.Diagnostics {
	switch target := target.(type) {
	case *spec.MixtureComponent:
		return c.attachData(&target.Distribution, table)
	case *spec.Distribution:
		if target.File != "" {
			input := c.loadInput(InputRef{Kind: empiricalKind, File: target.File, Unit: target.Unit, Match: target.Match})
			target.Measured = input.distribution
			return locateInputError(input.err, table)
		}
	case *spec.Arrivals:
		if target.Kind == spec.TraceArrivals {
			input := c.loadInput(InputRef{Kind: traceKind, File: target.File, Unit: target.Unit, Match: target.Match})
			target.Trace = input.trace
			return locateInputError(input.err, table)
		}
	}
	return nil
}

// locateInputError converts an error of readFile, which may be nil, into diagnostics. Errors in the content are
// already located in the input file. The others are located in table, which refers to the file.
func locateInputError(err error, table *config.Node) diag.Diagnostics {
	if err == nil {
		return nil
	}
	if diagnostics, ok := errors.AsType[diag.Diagnostics](err); ok {
		return diagnostics
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		message := fmt.Sprintf("%q: %v", pathError.Path, pathError.Err)
		return diag.Diagnostics{table.NewDiagnostic("file", message, "give a path relative to the experiment's directory")}
	}
	return diag.Diagnostics{table.NewDiagnostic("unit", err.Error(), `write "ns", "us", "ms" or "s"`)}
}

// loadInput returns the entry for ref, and reads the file if there is none yet.
func (c *inputCache) loadInput(ref InputRef) *loadedInput {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if input := c.entries[ref]; input != nil {
		return input
	}
	path := filepath.FromSlash(ref.File)
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.directory, path)
	}
	input := &loadedInput{InputRef: ref}
	input.err = input.readFile(path)
	c.entries[ref] = input
	return input
}

// readFile parses the file at path as in.InputRef specifies, and fills in the other fields except err.
func (in *loadedInput) readFile(path string) error {
	unit, isKnownUnit := config.Unit(in.Unit)
	if !isKnownUnit && in.Unit != "" {
		return fmt.Errorf("%q is not a unit of time", in.Unit)
	}
	reader := measurement.Reader{Required: measurement.LatenciesOnly, DefaultUnit: unit, Match: in.Match}
	if in.Kind == traceKind {
		reader.Required = measurement.TimesOnly
	}
	// A pipe or a device could block, and could not be read again to resume a run.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return &fs.PathError{Path: path, Err: errors.New("is not a regular file")}
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // Closing a read-only file cannot lose data.
	hash := sha256.New()
	if err := reader.AddFile(path, io.TeeReader(file, hash)); err != nil {
		return err
	}
	data, err := reader.Data()
	if err != nil {
		return err
	}
	in.SHA256 = hex.EncodeToString(hash.Sum(nil))
	in.warnings = data.Warnings
	if in.Kind == traceKind {
		return in.setTrace(data)
	}
	return in.setDistribution(data)
}

func (in *loadedInput) setTrace(data *measurement.Data) error {
	times, counts, err := data.Arrivals()
	if err != nil {
		return err
	}
	in.trace = &spec.ArrivalTrace{Times: times, Counts: counts}
	in.Length = in.trace.Duration()
	in.RequestCount = in.trace.RequestCount()
	return nil
}

func (in *loadedInput) setDistribution(data *measurement.Data) error {
	latencies, err := data.Latencies()
	if err != nil {
		return err
	}
	in.distribution = newMeasuredDistribution(latencies)
	in.MeanNs = in.distribution.Mean()
	return nil
}

// newMeasuredDistribution converts the latencies read from a file to a distribution that a run can sample.
func newMeasuredDistribution(latencies *measurement.LatencyDistribution) sim.Distribution {
	if latencies.Quantiles != nil {
		quantiles := make([]sim.Quantile, len(latencies.Quantiles))
		for i, quantile := range latencies.Quantiles {
			quantiles[i] = sim.Quantile(quantile)
		}
		return sim.Empirical(quantiles)
	}
	components := make([]sim.MixtureComponent, len(latencies.Bins))
	for i, bin := range latencies.Bins {
		components[i].Weight = float64(bin.Count)
		components[i].Distribution = sim.Constant(sim.DurationFromNanos(bin.MeanNs))
	}
	return sim.Mixture(components)
}

// listLoaded returns the inputs that were read without error, and the warnings about their content.
func (c *inputCache) listLoaded() (inputs []Input, warnings diag.Diagnostics) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// Stored fingerprints depend on this order.
	byQuotedFields := func(a, b InputRef) int { return strings.Compare(fmt.Sprintf("%q", a), fmt.Sprintf("%q", b)) }
	for _, ref := range slices.SortedFunc(maps.Keys(c.entries), byQuotedFields) {
		if input := c.entries[ref]; input.err == nil {
			inputs = append(inputs, input.Input)
			warnings = append(warnings, input.warnings...)
		}
	}
	return inputs, warnings
}

// findTraceCoverageWarnings warns of each arrival trace that starts after the run, or ends before its last quarter.
func findTraceCoverageWarnings(points []*Point) diag.Diagnostics {
	var warnings diag.Diagnostics
	for _, point := range points {
		for _, client := range point.Clients {
			trace := client.Arrivals.Trace
			if trace == nil || client.IsClosedLoop() {
				continue
			}
			path := client.Path() + ".arrivals.file"
			switch {
			case trace.Times[0] >= point.Duration:
				message := "has its first request after the run ends, at " + config.FormatDuration(trace.Times[0])
				warnings = append(warnings, point.NewDiagnostic(path, message, "count its times from 0, or increase duration"))
			case !client.Arrivals.Repeat && trace.Duration() < point.Duration/4*3:
				end := config.FormatDuration(trace.Duration().Round(time.Millisecond))
				message := "ends at " + end + ", after which no request arrives"
				warnings = append(warnings, point.NewDiagnostic(path, message, "add repeat = true, or reduce duration"))
			}
		}
	}
	return warnings
}
