// Package study runs an experiment file and returns its results.
//
// [Load] an [Experiment], override settings with its Set method, validate it with [Experiment.Plan], and call
// [Plan.Run]. Errors in the file are returned together, as [example.com/qsim/diag.Diagnostics].
//
// The types here embed those of the subpackages, which do the work and document the promoted fields and methods:
//
//   - [experiment] turns a file into validated points, and derives one point from another.
//   - [runner] simulates runs in parallel, in order, and within a memory limit.
//   - [results] aggregates replications into estimates, and evaluates checks.
//   - [example.com/qsim/study/outage] decides whether a run collapsed, and describes why.
//   - [search] finds the values of a setting at which a check starts or stops passing.
//   - [example.com/qsim/study/cliff] finds the loads at which a system collapses and recovers.
//   - [example.com/qsim/study/agreement] compares live runs with simulated ones.
package study

import (
	"context"
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/policies"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
	"example.com/qsim/study/runner"
	"example.com/qsim/study/search"
)

type (
	// Point is one variant at one combination of swept values.
	Point = experiment.Point
	// Options configure [Plan.Run]. The zero value uses every processor.
	Options = runner.Options
	// Estimate is a mean over replications, with its 95% confidence interval.
	Estimate = results.Estimate
)

// Experiment is a parsed experiment file. Call [experiment.Experiment.Set] to override a setting.
type Experiment struct{ *experiment.Experiment }

// WithRegistry is an option of [Load] and [Parse] that allows the file to use the policy kinds in registry.
func WithRegistry(registry *policies.Registry) experiment.Option {
	return experiment.WithRegistry(registry)
}

// Load reads the experiment file at path. It fails only if the file is unreadable or is not valid TOML.
func Load(path string, options ...experiment.Option) (*Experiment, error) {
	return wrapExperiment(experiment.Load(path, options...))
}

// Parse is like [Load] for a file whose content is data. The path names the experiment and locates its input files.
func Parse(path string, data []byte, options ...experiment.Option) (*Experiment, error) {
	return wrapExperiment(experiment.Parse(path, data, options...))
}

func wrapExperiment(parsed *experiment.Experiment, err error) (*Experiment, error) {
	if err != nil {
		return nil, err
	}
	return &Experiment{Experiment: parsed}, nil
}

// Plan expands e into points and validates all of them. The error is diag.Diagnostics.
func (e *Experiment) Plan() (*Plan, error) {
	plan, err := e.Experiment.Plan()
	if err != nil {
		return nil, err
	}
	return &Plan{Plan: plan}, nil
}

// Plan is a validated experiment that is ready to run.
type Plan struct{ *experiment.Plan }

// Results holds what a plan's runs measured. Call [results.Results.Estimate] to read a metric at one of its Points.
type Results struct {
	*results.Results
	// SearchResults has one element for each variant of each of the plan's Searches.
	SearchResults []search.Result

	replications map[*Point][]*metrics.Result
}

// Replications returns the complete result, including the timeline, of each replication of point.
// It returns nil if the plan was run with observers.
func (r *Results) Replications(point *Point) []*metrics.Result { return r.replications[point] }

// Run simulates every point, evaluates the checks, and runs the searches. If a run reaches a limit, the error is
// diag.Diagnostics.
//
// If options has observers, the timelines are passed to them and are not kept, so that a long sweep takes little
// memory. The results then include any changes that the observers make to a run.
func (p *Plan) Run(ctx context.Context, options Options) (*Results, error) {
	r := &Results{Results: results.New(p.Plan), replications: map[*Point][]*metrics.Result{}}
	keepsTimelines := len(options.Observers) == 0
	options.Observers = append(slices.Clip(options.Observers), func(run experiment.Run) error {
		r.AddRun(run)
		if keepsTimelines {
			r.replications[run.Point] = append(r.replications[run.Point], run.Result)
		}
		return nil
	})
	searchResults, err := p.runJobsAndSearches(ctx, runner.NewJobs(p.Points...), options)
	if err != nil {
		return nil, err
	}
	r.SearchResults = searchResults
	r.EvaluateChecks()
	return r, nil
}

// RunShard passes the runs that belong to shard to options.Observers, and evaluates no check.
// It then runs the searches through options.Store, which selects those that belong to shard and saves their results.
func (p *Plan) RunShard(ctx context.Context, shard runner.Shard, options Options) error {
	_, err := p.runJobsAndSearches(ctx, shard.SelectJobs(runner.NewJobs(p.Points...)), options)
	return err
}

func (p *Plan) runJobsAndSearches(ctx context.Context, jobs []runner.Job, options Options) ([]search.Result, error) {
	pool := runner.NewPool(options)
	batch := runner.Batch{Jobs: jobs, Progress: options.Progress, Store: options.Store, Observers: options.Observers}
	if err := pool.Run(ctx, batch); err != nil {
		return nil, err
	}
	return search.Run(ctx, pool, p.Plan, options.Store)
}
