// Package summary turns results into tables and sentences, independently of any output format.
// The terminal and page packages render them.
package summary

// Severity classifies a Finding. Its values appear in report.json, and are class names in the page's style sheet.
type Severity string

// The severities.
const (
	SeverityOK       Severity = "good"
	SeverityWarning  Severity = "doubted"
	SeverityCritical Severity = "bad"
	SeverityInfo     Severity = "neutral"
)

// Finding is the result for one variant, check or search. Its JSON form is part of report.json.
type Finding struct {
	// Subject is the name of the variant, check or search.
	Subject  string   `json:"subject"`
	Severity Severity `json:"tone"`
	// Badge is the result in a few words.
	Badge string `json:"badge"`
	// Sentence is the text that follows Subject.
	Sentence string   `json:"sentence"`
	Details  []string `json:"details,omitempty"`

	// Outage and Breakdowns describe what was measured during an outage. They are nil if there was none.
	Outage     []string       `json:"why,omitempty"`
	Breakdowns []BreakdownBar `json:"-"`
	// IsOutageHidden makes a page hide Outage and Breakdowns until the reader expands them.
	IsOutageHidden bool `json:"-"`
	// SentenceIncludesBadge lets a plain-text format omit Badge.
	SentenceIncludesBadge bool `json:"-"`
}

// hideLaterOutages leaves only the first outage of findings expanded, so that all of them fit on one screen.
func hideLaterOutages(findings []Finding) {
	hasEarlierOutage := false
	for i := range findings {
		findings[i].IsOutageHidden = hasEarlierOutage
		hasEarlierOutage = hasEarlierOutage || findings[i].Outage != nil
	}
}
