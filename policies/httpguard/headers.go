package httpguard

import (
	"net/http"
	"strings"
	"time"

	"example.com/qsim/policies"
	"example.com/qsim/policies/internal/guard"
)

// These names are in canonical form, so they can index an [http.Header] directly.
const (
	grpcTimeoutHeader  = "Grpc-Timeout"
	envoyTimeoutHeader = "X-Envoy-Expected-Rq-Timeout-Ms"
	retryAfterHeader   = "Retry-After"
	retryAfterMsHeader = "Retry-After-Ms"
)

// A grpc-timeout value is up to grpcMaxDigits digits, followed by one of grpcUnitLetters.
const (
	grpcMaxDigits   = 8
	grpcUnitLetters = "numSMH"
)

// grpcUnits has the unit of each of grpcUnitLetters.
var grpcUnits = [...]time.Duration{
	time.Nanosecond, time.Microsecond, time.Millisecond, time.Second, time.Minute, time.Hour,
}

// parseRemainingTime returns the smallest timeout among the well-formed deadline headers, or Never if there is none.
func parseRemainingTime(header http.Header) time.Duration {
	remainingTime := policies.Never
	for _, value := range header[grpcTimeoutHeader] {
		if timeout, ok := parseGRPCTimeout(value); ok {
			remainingTime = min(remainingTime, timeout)
		}
	}
	for _, value := range header[envoyTimeoutHeader] {
		if timeout, _ := guard.ParseDuration(value, time.Millisecond); timeout > 0 { // In Envoy, 0 means no timeout.
			remainingTime = min(remainingTime, timeout)
		}
	}
	return remainingTime
}

func parseGRPCTimeout(value string) (timeout time.Duration, ok bool) {
	digitCount := len(value) - 1
	if digitCount <= 0 || digitCount > grpcMaxDigits {
		return 0, false
	}
	unitIndex := strings.IndexByte(grpcUnitLetters, value[digitCount])
	if unitIndex < 0 {
		return 0, false
	}
	return guard.ParseDuration(value[:digitCount], grpcUnits[unitIndex])
}

// formatGRPCTimeout rounds timeout up to the smallest unit in which it has at most grpcMaxDigits digits.
// Every timeout fits in hours, because guard.FormatDuration saturates.
func formatGRPCTimeout(timeout time.Duration) string {
	for i := 0; ; i++ {
		if digits := guard.FormatDuration(timeout, grpcUnits[i]); len(digits) <= grpcMaxDigits {
			return digits + grpcUnitLetters[i:i+1]
		}
	}
}

// setAttemptHeaders writes the metadata of attempt to header. It first deletes any such headers that the request
// already has, so that a proxy does not forward those of its own caller.
func setAttemptHeaders(header http.Header, attempt guard.Attempt) {
	delete(header, grpcTimeoutHeader)
	delete(header, envoyTimeoutHeader)
	delete(header, guard.CriticalityHeader)
	delete(header, guard.WantQueueDelayHeader)
	if attempt.RemainingTime != policies.Never {
		header.Set(envoyTimeoutHeader, guard.FormatDuration(attempt.RemainingTime, time.Millisecond))
		header.Set(grpcTimeoutHeader, formatGRPCTimeout(attempt.RemainingTime))
	}
	if attempt.Criticality != policies.Default {
		header.Set(guard.CriticalityHeader, guard.FormatCriticality(attempt.Criticality))
	}
	if attempt.RequestsQueueDelay {
		header.Set(guard.WantQueueDelayHeader, "1")
	}
}

// SetRetryAfter adds a retry hint to the header of a response, as a [Server] does when it rejects a request.
// Retry-After is hint rounded up to whole seconds, and at least 1, because some clients retry immediately after 0.
// Retry-After-Ms is hint rounded up to milliseconds, and a [Transport] prefers it.
func SetRetryAfter(header http.Header, hint time.Duration) {
	header.Set(retryAfterHeader, guard.FormatDuration(max(hint, time.Second), time.Second))
	header.Set(retryAfterMsHeader, guard.FormatDuration(max(hint, 0), time.Millisecond))
}

// parseRetryAfter returns the hint in Retry-After-Ms, or else in Retry-After as a date or as seconds.
// It returns zero if neither header is well-formed.
func parseRetryAfter(header http.Header) time.Duration {
	if hint, ok := guard.ParseDuration(header.Get(retryAfterMsHeader), time.Millisecond); ok {
		return hint
	}
	value := header.Get(retryAfterHeader)
	if date, err := http.ParseTime(value); err == nil {
		return min(max(0, time.Until(date)), guard.MaxDuration)
	}
	hint, _ := guard.ParseDuration(value, time.Second)
	return hint
}
