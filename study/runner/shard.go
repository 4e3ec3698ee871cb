package runner

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/study/experiment"
)

// MaxShards is the maximum number of shards of one experiment.
const MaxShards = 10_000

// Shard is one of Count parts of a plan. Runs are assigned round-robin, which spreads expensive points evenly.
type Shard struct {
	// Index counts from 0.
	Index int `json:"index"`
	Count int `json:"of"`
}

// ParseShard parses text as INDEX/COUNT. The error is [diag.Diagnostics].
func ParseShard(text string) (Shard, error) {
	indexText, countText, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(indexText))
	count, countErr := strconv.Atoi(strings.TrimSpace(countText))
	diagnostic := diag.Diagnostic{File: "--shard"}
	switch {
	case indexErr != nil || countErr != nil || index < 0 || count < 1:
		diagnostic.Message = fmt.Sprintf("%q is not a shard", text)
		diagnostic.Hint = "write INDEX/COUNT, such as 0/4 for the first of four"
	case count > MaxShards:
		diagnostic.Message = fmt.Sprintf("the shard count %d is over the limit of %d", count, MaxShards)
		diagnostic.Hint = "use fewer shards"
	case index >= count:
		diagnostic.Message = "there is no shard " + text
		diagnostic.Hint = fmt.Sprintf("indexes count from 0, so the last is %d/%d", count-1, count)
	default:
		return Shard{Index: index, Count: count}, nil
	}
	return Shard{}, diag.Diagnostics{diagnostic}
}

// String formats s as INDEX/COUNT.
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Contains reports whether the run or [CacheKey] at index, counted from 0 over the whole plan, belongs to s.
func (s Shard) Contains(index int) bool { return index%s.Count == s.Index }

// RunCount returns the number of plan's runs that belong to s.
func (s Shard) RunCount(plan *experiment.Plan) int {
	return (plan.RunCount() + s.Count - 1 - s.Index) / s.Count
}

// SelectJobs returns those of jobs, which are all the jobs of a plan, that belong to s.
func (s Shard) SelectJobs(jobs []Job) []Job {
	var selected []Job
	for i, job := range jobs {
		if s.Contains(i) {
			selected = append(selected, job)
		}
	}
	return selected
}
