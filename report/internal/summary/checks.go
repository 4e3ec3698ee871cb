package summary

import (
	"strings"

	"example.com/qsim/internal/format"
	"example.com/qsim/study"
	"example.com/qsim/study/results"
	"example.com/qsim/study/search"
)

var statusSeverities = map[results.Status]Severity{
	results.Passed:  SeverityOK,
	results.Failed:  SeverityCritical,
	results.Skipped: SeverityInfo,
}

// BuildCheckFindings returns one finding for each check of runResults, followed by one for each search and variant.
func BuildCheckFindings(runResults *study.Results) (findings []Finding) {
	for _, result := range runResults.CheckResults {
		findings = append(findings, Finding{
			Subject:  result.CheckName,
			Severity: statusSeverities[result.Status],
			Badge:    result.Status.String(),
			Sentence: result.Detail,
		})
	}
	for _, result := range runResults.SearchResults {
		findings = append(findings, Finding{
			Subject:  result.Search.Name,
			Severity: SeverityInfo,
			Badge:    "search",
			Sentence: "In " + result.Variant + ", " + DescribeSearch(result),
		})
	}
	return findings
}

// DescribeSearch returns a sentence about the segments of result, such as
// "recovers passes with load from 1 to 2, fails from 2.01 to 5."
func DescribeSearch(result search.Result) string {
	var clauses []string
	for i, segment := range result.Segments {
		var clause string
		switch {
		case segment.Passes:
			clause = "passes"
		case segment.LacksRequests:
			clause = "has no requests to evaluate"
		default:
			clause = "fails"
		}
		if i == 0 {
			clause += " with " + result.Search.Path
		}
		if segment.From.Cell == segment.To.Cell {
			clause += " at " + segment.From.Label
		} else {
			clause += " from " + segment.From.Label + " to " + segment.To.Label
		}
		clauses = append(clauses, clause)
	}
	return format.SanitizeLine(result.Search.Check.Name + " " + strings.Join(clauses, ", ") + ".")
}
