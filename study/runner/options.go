package runner

import (
	"cmp"
	"runtime"

	"example.com/qsim/models"
	"example.com/qsim/study/experiment"
)

// Options configure how an analysis is executed. None of them affects a simulated value. The zero value is valid.
type Options struct {
	// Jobs is the maximum number of concurrent runs. Zero selects GOMAXPROCS.
	Jobs int
	// MaxMemory is the limit, in bytes, on the memory of all concurrent runs. Zero selects [models.DefaultMemoryLimit].
	MaxMemory int64
	// Progress, if not nil, receives each increment of progress as a fraction of all the work.
	// It is called concurrently.
	Progress func(increment float64)
	// Store, if not nil, supplies results that were computed earlier.
	Store Store
	// Observers receive each run of the plan, in order. They do not receive the runs of searches or cliffs.
	Observers []Observer
}

// WithDefaults returns o with the defaults of Jobs and MaxMemory filled in.
func (o Options) WithDefaults() Options {
	if o.Jobs <= 0 {
		o.Jobs = runtime.GOMAXPROCS(0)
	}
	o.MaxMemory = cmp.Or(o.MaxMemory, models.DefaultMemoryLimit)
	return o
}

// Observer receives the runs of a [Batch] one at a time, in the order of its jobs. It may modify the values of a run,
// for example to round them, and the observers after it see the change. An error cancels the batch.
type Observer func(run experiment.Run) error
