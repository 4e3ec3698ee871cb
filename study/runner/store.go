package runner

import (
	"encoding/json"
	"fmt"

	"example.com/qsim/study/experiment"
)

// Store supplies results that were computed earlier, so that an analysis can be resumed, sharded or rendered again
// without repeating them. To save runs, add an [Observer].
type Store interface {
	// LoadRun fills in the rows of run, whose Result is already allocated, and reports whether it had them.
	// It is called for the jobs of a [Batch] in order, until the first that is not found. That job and all
	// later ones are simulated. An error cancels the batch.
	LoadRun(run experiment.Run) (found bool, err error)

	// LoadOrCompute fills in value, either by unmarshaling what is stored under key, or by calling compute and then
	// storing value. It may instead leave value untouched, if key belongs to another shard.
	// It is called concurrently.
	LoadOrCompute(key CacheKey, value CacheValue, compute func() error) error
}

// LoadOrCompute calls store.LoadOrCompute, or only compute if store is nil.
func LoadOrCompute(store Store, key CacheKey, value CacheValue, compute func() error) error {
	if store == nil {
		return compute()
	}
	return store.LoadOrCompute(key, value, compute)
}

// CacheKey identifies one adaptive search, such as a cliff, for one variant. The runs of such a search depend on each
// other, so it is the smallest unit that can be stored, resumed or assigned to a shard.
type CacheKey struct {
	// Index is the position among the plan's keys, from 0. It selects the shard. It is not part of the stored
	// identity, because it changes when an earlier search is added or removed.
	Index int `json:"-"`
	// Search is the name of the search, or is empty for a cliff.
	Search string `json:"search,omitempty"`
	// ConfigHash is a hash of the settings of the search and of its check, or is empty for a cliff.
	ConfigHash string `json:"terms,omitempty"`
	Variant    string `json:"variant"`
}

// String describes k for a message.
func (k CacheKey) String() string {
	if k.Search == "" {
		return fmt.Sprintf("the cliff of %q", k.Variant)
	}
	return fmt.Sprintf("the search %q for %q", k.Search, k.Variant)
}

// CacheValue is the result of an adaptive search, in a form that can be stored.
type CacheValue interface {
	json.Marshaler
	json.Unmarshaler
}
