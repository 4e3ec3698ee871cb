package summary

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/outage"
)

func newRetryStormOutage() *outage.Outage {
	retries := metrics.Row{metrics.AttemptRate: 300, metrics.RetryRate: 150, metrics.HedgeRate: 3}
	workerTime := metrics.Row{metrics.AbandonedRatio: 0.75, metrics.UsefulRatio: 0.125, metrics.HitRatio: math.NaN()}
	return &outage.Outage{
		Total: metrics.Row{
			metrics.Requests: 100, metrics.TimedOut: 70, metrics.Rejected: 5,
			metrics.AttemptRate: 400, metrics.RetryRate: 300,
		},
		Services: []outage.ServiceState{{
			Label:       "api",
			Row:         workerTime,
			SaturatedAt: 2 * time.Second,
		}},
		Calls: []outage.ScopeState{
			{Label: "api → db", Row: retries},
			{Label: "api → log", Row: metrics.Row{metrics.AttemptRate: 300}},
			{Label: "api → cache", Row: retries},
		},
	}
}

func TestDescribeOutageListsComponentsAboveTenPercent(t *testing.T) {
	expected := []string{
		"api saturated first, at 2 s.",
		"Requests: 70% timed out and 25% unfinished.",
		"Worker time at api: 75% spent on abandoned requests (abandoned_ratio = 0.75) " +
			"and 12% useful to the direct caller (useful_ratio = 0.12).",
		"Client attempts: 75% retries.",
		"Attempts of api → db and api → cache: 50% retries.",
	}
	assert.Equal(t, expected, DescribeOutage(newRetryStormOutage()))
}

func TestBuildBreakdownBarsAddsRemainders(t *testing.T) {
	expected := []BreakdownBar{
		{Label: "Worker time at api", Segments: []BarSegment{
			{Kind: "useful", Name: "useful", Fraction: 0.125},
			{Kind: "abandoned", Name: "abandoned requests", Fraction: 0.75},
			{Kind: "idle", Name: "idle", Fraction: 0.125},
		}},
		{Label: "Client attempts", Segments: []BarSegment{
			{Kind: "retry", Name: "retries", Fraction: 0.75},
			{Kind: "first", Name: "first attempts", Fraction: 0.25},
		}},
	}
	assert.Equal(t, expected, buildBreakdownBars(newRetryStormOutage()))
}
