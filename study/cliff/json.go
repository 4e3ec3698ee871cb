package cliff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// cliffJSON is the runner.CacheValue of a Cliff. It stores every field except Point, which must be set before
// unmarshaling. Users keep the stored form in their results, so its keys can be added to but never changed.
type cliffJSON struct{ *Cliff }

type storedCliff struct {
	Unit           string              `json:"unit"`
	ConfiguredLoad float64             `json:"load"`
	Horizon        time.Duration       `json:"horizon_ns,omitempty"` // If it is absent, it is the point's duration.
	WorstScope     string              `json:"scope"`
	Scopes         []storedScopeResult `json:"scopes"`
	Recovery       *storedThreshold    `json:"recovery,omitempty"`
	Falling        []storedTrial       `json:"falling,omitempty"`
	Outage         *storedOutage       `json:"why,omitempty"`
	RunCount       int                 `json:"runs"`
}

type storedScopeResult struct {
	Scope       string           `json:"scope"`
	Behavior    string           `json:"verdict"`
	PeakGoodput float64          `json:"peak_goodput"`
	PeakLoad    float64          `json:"peak_load"`
	Collapse    *storedThreshold `json:"collapse,omitempty"`
	Rising      []storedTrial    `json:"rising"`
}

type storedThreshold struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

type storedTrial struct {
	Load        float64   `json:"load"`
	OfferedRate float64   `json:"ideal"`
	Healthy     []float64 `json:"healthy,omitempty"`
	Draining    []float64 `json:"draining,omitempty"`
	Collapsed   []float64 `json:"collapsed,omitempty"`
}

var unitNames = []string{RequestsPerSecond: "requests_per_second", Users: "users", LoadMultiplier: "multiple"}

// MarshalJSON implements [json.Marshaler].
func (c cliffJSON) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedCliff{
		Unit:           unitNames[c.Unit],
		ConfiguredLoad: c.ConfiguredLoad,
		Horizon:        c.Horizon,
		WorstScope:     c.Scope,
		Scopes:         mapSlice(c.Scopes, encodeScopeResult),
		Recovery:       (*storedThreshold)(c.Recovery),
		Falling:        mapSlice(c.Falling, encodeTrial),
		Outage:         encodeOutage(c.Outage),
		RunCount:       c.RunCount,
	})
}

// UnmarshalJSON implements [json.Unmarshaler]. If data is invalid or incomplete, it leaves the Cliff unchanged.
func (c cliffJSON) UnmarshalJSON(data []byte) error {
	var stored storedCliff
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	unitIndex := slices.Index(unitNames, stored.Unit)
	if unitIndex < 0 {
		return fmt.Errorf("the stored cliff has the unknown unit %q", stored.Unit)
	}
	var scopes []*ScopeResult
	for _, storedScope := range stored.Scopes {
		scope, err := decodeScopeResult(storedScope)
		if err != nil {
			return err
		}
		scopes = append(scopes, scope)
	}
	worstIndex := slices.IndexFunc(scopes, func(result *ScopeResult) bool { return result.Scope == stored.WorstScope })
	if worstIndex < 0 {
		return fmt.Errorf("the stored cliff has no result for its scope %q", stored.WorstScope)
	}
	*c.Cliff = Cliff{
		Point:          c.Point,
		Unit:           LoadUnit(unitIndex),
		ConfiguredLoad: stored.ConfiguredLoad,
		Horizon:        cmp.Or(stored.Horizon, c.Point.Duration),
		ScopeResult:    scopes[worstIndex],
		Scopes:         scopes,
		Recovery:       (*Threshold)(stored.Recovery),
		Falling:        mapSlice(stored.Falling, decodeTrial),
		Outage:         decodeOutage(stored.Outage, c.Point.Scopes()),
		RunCount:       stored.RunCount,
	}
	return nil
}

func encodeScopeResult(result *ScopeResult) storedScopeResult {
	return storedScopeResult{
		Scope:       result.Scope,
		Behavior:    result.Behavior.String(),
		PeakGoodput: result.PeakGoodput,
		PeakLoad:    result.PeakLoad,
		Collapse:    (*storedThreshold)(result.Collapse),
		Rising:      mapSlice(result.Rising, encodeTrial),
	}
}

func decodeScopeResult(stored storedScopeResult) (*ScopeResult, error) {
	behaviorIndex := slices.Index(behaviorNames, stored.Behavior)
	if behaviorIndex < 0 {
		return nil, fmt.Errorf("the stored scope %q has the unknown verdict %q", stored.Scope, stored.Behavior)
	}
	if len(stored.Rising) == 0 {
		return nil, fmt.Errorf("the stored scope %q has no trials", stored.Scope)
	}
	return &ScopeResult{
		Scope:       stored.Scope,
		Behavior:    Behavior(behaviorIndex),
		PeakGoodput: stored.PeakGoodput,
		PeakLoad:    stored.PeakLoad,
		Collapse:    (*Threshold)(stored.Collapse),
		Rising:      mapSlice(stored.Rising, decodeTrial),
	}, nil
}

func encodeTrial(trial Trial) storedTrial  { return storedTrial(trial) }
func decodeTrial(stored storedTrial) Trial { return Trial(stored) }

// mapSlice returns the result of convert for each of items, or nil if there are none.
func mapSlice[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
