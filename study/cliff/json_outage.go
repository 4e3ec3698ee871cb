package cliff

import (
	"math"
	"slices"
	"time"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/outage"
)

// storedOutage is part of the stored form of a Cliff, so its keys can be added to but never changed.
type storedOutage struct {
	From      time.Duration      `json:"from_ns"`
	To        time.Duration      `json:"to_ns"`
	Recovered bool               `json:"recovered"`
	Client    string             `json:"client,omitempty"`
	Total     storedRow          `json:"total"`
	Services  []storedScopeState `json:"services"`
	Calls     []storedScopeState `json:"calls,omitempty"`
}

type storedScopeState struct {
	Scope string    `json:"scope"`
	Mean  storedRow `json:"mean"`
	// SaturatedAt is nil for a call, and for a service that did not saturate.
	SaturatedAt *time.Duration `json:"saturated_at_ns,omitempty"`
}

// storedRow maps the names of columns to their values. It omits NaN and infinities, which JSON cannot represent.
type storedRow map[string]float64

// encodeOutage returns nil if o is nil.
func encodeOutage(o *outage.Outage) *storedOutage {
	if o == nil {
		return nil
	}
	return &storedOutage{
		From:      o.From,
		To:        o.To,
		Recovered: o.Recovered,
		Client:    o.Client,
		Total:     encodeRow(&o.Total),
		Services:  mapSlice(o.Services, encodeServiceState),
		Calls:     mapSlice(o.Calls, encodeScopeState),
	}
}

func encodeScopeState(state outage.ScopeState) storedScopeState {
	return storedScopeState{Scope: state.Name, Mean: encodeRow(&state.Row)}
}

func encodeServiceState(state outage.ServiceState) storedScopeState {
	stored := encodeScopeState(state.ScopeState)
	if state.IsSaturated() {
		stored.SaturatedAt = &state.SaturatedAt
	}
	return stored
}

// decodeOutage returns nil if stored is nil. It looks each scope up by name in scopes, and substitutes the first
// scope for an unknown name.
func decodeOutage(stored *storedOutage, scopes []metrics.Scope) *outage.Outage {
	if stored == nil {
		return nil
	}
	decodeScopeState := func(state storedScopeState) outage.ScopeState {
		scopeIndex := slices.IndexFunc(scopes, func(scope metrics.Scope) bool { return scope.Name == state.Scope })
		return outage.ScopeState{Scope: scopes[max(0, scopeIndex)], Row: decodeRow(state.Mean)}
	}
	decodeServiceState := func(state storedScopeState) outage.ServiceState {
		service := outage.ServiceState{ScopeState: decodeScopeState(state), SaturatedAt: outage.NeverSaturated}
		if state.SaturatedAt != nil {
			service.SaturatedAt = *state.SaturatedAt
		}
		return service
	}
	return &outage.Outage{
		From:      stored.From,
		To:        stored.To,
		Recovered: stored.Recovered,
		Client:    stored.Client,
		Total:     decodeRow(stored.Total),
		Services:  mapSlice(stored.Services, decodeServiceState),
		Calls:     mapSlice(stored.Calls, decodeScopeState),
	}
}

func encodeRow(row *metrics.Row) storedRow {
	stored := storedRow{}
	for column := range metrics.ColumnCount {
		if value := row[column]; !math.IsNaN(value) && !math.IsInf(value, 0) {
			stored[column.String()] = value
		}
	}
	return stored
}

// decodeRow returns NaN in each column that stored omits.
func decodeRow(stored storedRow) (row metrics.Row) {
	for column := range metrics.ColumnCount {
		value, found := stored[column.String()]
		if !found {
			value = math.NaN()
		}
		row[column] = value
	}
	return row
}
