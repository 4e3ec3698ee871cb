package page

import (
	"example.com/qsim/study/cliff"
)

var loadUnitNames = [...]string{cliff.RequestsPerSecond: "rate", cliff.Users: "users", cliff.LoadMultiplier: "load"}

type cliffJSON struct {
	Variant     string         `json:"variant"`
	Verdict     string         `json:"verdict"`
	Scope       string         `json:"scope"`
	LoadUnit    string         `json:"load_unit"`
	Load        jsonNumber     `json:"load"`
	PeakGoodput jsonNumber     `json:"peak_goodput"`
	PeakLoad    jsonNumber     `json:"peak_load"`
	Collapse    *thresholdJSON `json:"collapse_load"`
	Recovery    *thresholdJSON `json:"recovery_load"`
	Rising      []trialJSON    `json:"rising"`
	Falling     []trialJSON    `json:"falling"`
}

type thresholdJSON struct {
	Value jsonNumber `json:"value"`
	Low   jsonNumber `json:"low"`
	High  jsonNumber `json:"high"`
}

// trialJSON holds the goodput of each replication at one load, grouped by outcome.
type trialJSON struct {
	Load      jsonNumber   `json:"load"`
	Healthy   []jsonNumber `json:"healthy"`
	Draining  []jsonNumber `json:"draining"`
	Collapsed []jsonNumber `json:"collapsed"`
}

func newCliffsJSON(cliffs *cliff.Results) resultsJSON {
	entries := make([]cliffJSON, len(cliffs.Cliffs))
	for i, result := range cliffs.Cliffs {
		entries[i] = cliffJSON{
			Variant:     result.Point.Variant,
			Verdict:     result.Behavior.String(),
			Scope:       result.Scope,
			LoadUnit:    loadUnitNames[result.Unit],
			Load:        jsonNumber(result.ConfiguredLoad),
			PeakGoodput: jsonNumber(result.PeakGoodput),
			PeakLoad:    jsonNumber(result.PeakLoad),
			Collapse:    newThresholdJSON(result.Collapse),
			Recovery:    newThresholdJSON(result.Recovery),
			Rising:      newTrialsJSON(result.Rising),
			Falling:     newTrialsJSON(result.Falling),
		}
	}
	return resultsJSON{Cliffs: entries}
}

func newThresholdJSON(threshold *cliff.Threshold) *thresholdJSON {
	if threshold == nil {
		return nil
	}
	return &thresholdJSON{
		Value: jsonNumber(threshold.Value),
		Low:   jsonNumber(threshold.Low),
		High:  jsonNumber(threshold.High),
	}
}

func newTrialsJSON(trials []cliff.Trial) []trialJSON {
	entries := make([]trialJSON, len(trials))
	for i, trial := range trials {
		entries[i] = trialJSON{
			Load:      jsonNumber(trial.Load),
			Healthy:   toJSONNumbers(trial.Healthy),
			Draining:  toJSONNumbers(trial.Draining),
			Collapsed: toJSONNumbers(trial.Collapsed),
		}
	}
	return entries
}
