package search

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"example.com/qsim/study/experiment"
)

// hashConfig returns the runner.CacheKey.ConfigHash of search. Stored results contain it, so it must not change.
func hashConfig(plan *experiment.Plan, search *experiment.Search) string {
	searchTable := plan.Resolved.At("search." + search.Name)
	checkTable := plan.Resolved.At("check." + search.Check.Name)
	data, _ := json.Marshal([]experiment.Tree{searchTable, checkTable}) // Every Tree can be marshaled.
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// resultJSON is the runner.CacheValue of a Result. It stores only the Segments.
type resultJSON struct{ *Result }

type segmentJSON struct {
	From          float64 `json:"from"`
	To            float64 `json:"to"`
	Passes        bool    `json:"passes"`
	LacksRequests bool    `json:"idle,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (r resultJSON) MarshalJSON() ([]byte, error) {
	var stored []segmentJSON
	for _, s := range r.Segments {
		stored = append(stored, segmentJSON{
			From:          s.From.Number,
			To:            s.To.Number,
			Passes:        s.Passes,
			LacksRequests: s.LacksRequests,
		})
	}
	return json.Marshal(stored)
}

// UnmarshalJSON implements [json.Unmarshaler]. r.Search must already be set.
func (r resultJSON) UnmarshalJSON(data []byte) error {
	var stored []segmentJSON
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if len(stored) == 0 {
		return errors.New("the stored search has no segments")
	}
	r.Segments = nil
	for _, s := range stored {
		r.Segments = append(r.Segments, Segment{
			From:          r.Search.NewValue(s.From),
			To:            r.Search.NewValue(s.To),
			Passes:        s.Passes,
			LacksRequests: s.LacksRequests,
		})
	}
	return nil
}
