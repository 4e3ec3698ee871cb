package measurement

import (
	"strconv"
	"strings"
)

// Outcome is the result of a request, as classified from its status.
type Outcome uint8

// The values of Outcome, with the HTTP statuses that map to them.
const (
	Succeeded Outcome = iota // 100 to 399
	Failed                   // 400 or above, except those below
	Rejected                 // 429 or 503
	TimedOut                 // no response, 408, 499 or 504
)

// classifyStatus returns the outcome for an HTTP status. Load generators record status 0 if there was no response.
func classifyStatus(status int) Outcome {
	switch {
	case status == 429 || status == 503:
		return Rejected
	case status == 0 || status == 408 || status == 499 || status == 504:
		return TimedOut
	case status >= 400:
		return Failed
	}
	return Succeeded
}

var outcomesByWord = map[string]Outcome{
	"ok": Succeeded, "success": Succeeded, "succeeded": Succeeded, "true": Succeeded, "yes": Succeeded,
	"error": Failed, "errored": Failed, "fail": Failed, "failed": Failed, "failure": Failed,
	"false": Failed, "no": Failed,
	"rejected": Rejected, "unavailable": Rejected, "resource_exhausted": Rejected,
	"timeout": TimedOut, "timed_out": TimedOut, "deadline_exceeded": TimedOut, "": TimedOut,
}

// parseOutcome parses an HTTP status, such as 200, 200.0 or "200 OK", or a word from outcomesByWord.
func parseOutcome(text string) (outcome Outcome, ok bool) {
	digitCount := len(text) - len(strings.TrimLeft(text, "0123456789"))
	if digitCount == 0 {
		outcome, ok = outcomesByWord[strings.ToLower(text)]
		return outcome, ok
	}
	status, err := strconv.Atoi(text[:digitCount])
	isInRange := status == 0 || status >= 100 && status < 600
	return classifyStatus(status), err == nil && isInRange
}
