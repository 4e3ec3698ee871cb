package cli

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.com/qsim/diag"
	"example.com/qsim/models"
	"example.com/qsim/study"
)

// The bounds of --jobs and --max-memory.
const (
	maxJobs        = 4096
	minMemoryBytes = 1e6
	maxMemoryBytes = math.MaxInt64 / 8
)

// resourceFlags limit the processors and the memory that the runs use. They are strings so that an invalid value
// gets a diagnostic with a hint. An empty string selects the default.
type resourceFlags struct{ jobs, maxMemory string }

func (f *resourceFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.jobs, "jobs", "", "execute `N` runs concurrently (default: one per processor)")
	flags.StringVar(&f.maxMemory, "max-memory", "", "limit the total memory of the runs to this `SIZE`, such as 8GB "+
		"(default: the larger of 4GiB and 1GiB per processor, but at most half of the memory)")
}

// parseOptions returns the options that the flags select, with all defaults applied.
func (f *resourceFlags) parseOptions() (study.Options, error) {
	jobCount, err := f.parseJobs()
	if err != nil {
		return study.Options{}, err
	}
	maxBytes, err := f.parseMaxMemory()
	if err != nil {
		return study.Options{}, err
	}
	return study.Options{Jobs: jobCount, MaxMemory: int64(maxBytes)}.WithDefaults(), nil
}

// parseJobs returns 0 for the default.
func (f *resourceFlags) parseJobs() (int, error) {
	jobCount, err := strconv.Atoi(cmp.Or(strings.TrimSpace(f.jobs), "0"))
	if err != nil || jobCount < 0 || jobCount > maxJobs {
		hint := fmt.Sprintf("specify an integer from 1 to %d, or omit the flag", maxJobs)
		return 0, diag.NewError("--jobs", fmt.Sprintf("%q is not a valid job count", f.jobs), hint)
	}
	return jobCount, nil
}

func (f *resourceFlags) parseMaxMemory() (maxBytes uint64, err error) {
	if f.maxMemory == "" {
		return getDefaultMaxMemory(), nil
	}
	// ParseBytes ignores a decimal comma. It also reads a number without a unit as bytes, which minMemoryBytes catches.
	maxBytes, err = humanize.ParseBytes(strings.TrimSpace(f.maxMemory))
	if err != nil || strings.Contains(f.maxMemory, ",") || maxBytes < minMemoryBytes || maxBytes > maxMemoryBytes {
		const hint = "write a size with a unit and no comma, such as 500MB or 1.5GiB"
		return 0, diag.NewError("--max-memory", fmt.Sprintf("%q is not a size of at least 1MB", f.maxMemory), hint)
	}
	return maxBytes, nil
}

// getDefaultMaxMemory returns the default of --max-memory, in bytes. It is at most half of the system's memory, and
// half of the cgroup limit of a container or a cluster job. A limit that cannot be read is ignored.
func getDefaultMaxMemory() uint64 {
	const bytesPerProcessor = 1 << 30
	maxBytes := max(models.DefaultMemoryLimit, uint64(runtime.GOMAXPROCS(0))*bytesPerProcessor)
	for _, readLimit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limitBytes, err := readLimit(); err == nil && limitBytes > 0 {
			maxBytes = min(maxBytes, limitBytes/2)
		}
	}
	return maxBytes
}
