package httpguard

import (
	"fmt"
	"net/http"

	"example.com/qsim/policies/internal/guard"
)

// Server is middleware that decides which requests run, and when. It responds with status 429 to a request that is
// over its quota, and with 503 to any other that it rejects. Set its fields before it serves the first request.
// Its methods are safe for concurrent use.
type Server struct {
	// TrustCriticality reports whether to honor the Criticality header of a request. Nil trusts no request.
	// An untrusted request has the criticality of its context; see [WithCriticality].
	TrustCriticality func(*http.Request) bool
	// Caller identifies the caller of a request, for the quota and any other policy that distinguishes callers.
	// Nil means the remote IP address.
	Caller func(*http.Request) string

	core *guard.Server
}

// NewServer returns the guard of one process. settings.Workers is the number of requests that can run at once.
// NewServer panics if settings is invalid; call settings.Validate first to get an error instead.
func NewServer(settings ServerSettings) *Server {
	core, err := guard.NewServer(settings)
	if err != nil {
		panic(fmt.Errorf("httpguard: NewServer: %w", err))
	}
	return &Server{core: core}
}

// Wrap returns a handler that calls next for each admitted request. All the handlers that one Server wraps share
// its workers and its queue. A request occupies its worker until next returns, even if it hijacks the connection.
func (s *Server) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		permit, reason := s.core.Acquire(r.Context(), s.newArrival(r))
		var delayWriter *queueDelayWriter
		if r.Header[guard.WantQueueDelayHeader] != nil {
			delayWriter = &queueDelayWriter{ResponseWriter: w, server: s.core}
			w = delayWriter
		}
		if reason != guard.NotRejected {
			s.rejectRequest(w, reason)
			return
		}
		defer permit.Release()
		if ctx, isDerived := permit.Context(); isDerived {
			derived := r.WithContext(ctx)
			defer copyRequestState(r, derived)
			r = derived
		}
		next.ServeHTTP(w, r)
		if delayWriter != nil {
			delayWriter.setHeaderOnce() // The handler may have written nothing.
		}
	})
}

// copyRequestState copies the fields that a handler sets on derived to original, because net/http removes
// the uploaded files of original.MultipartForm, and outer middleware reads the route from original.Pattern.
func copyRequestState(original, derived *http.Request) {
	if derived.MultipartForm != original.MultipartForm || derived.Pattern != original.Pattern {
		original.MultipartForm = derived.MultipartForm
		original.Pattern = derived.Pattern
	}
}

func (s *Server) newArrival(r *http.Request) guard.Arrival {
	arrival := guard.Arrival{RemainingTime: parseRemainingTime(r.Header), Criticality: guard.Criticality(r.Context())}
	if s.TrustCriticality != nil && s.TrustCriticality(r) {
		arrival.Criticality = guard.ParseCriticality(r.Header[guard.CriticalityHeader], arrival.Criticality)
	}
	if s.core.UsesCaller() {
		arrival.Caller = s.identifyCaller(r)
	}
	return arrival
}

func (s *Server) identifyCaller(r *http.Request) string {
	if s.Caller != nil {
		return s.Caller(r)
	}
	return guard.StripPort(r.RemoteAddr)
}

func (s *Server) rejectRequest(w http.ResponseWriter, reason guard.RejectReason) {
	status := http.StatusServiceUnavailable
	if reason == guard.OverQuota {
		status = http.StatusTooManyRequests
	}
	SetRetryAfter(w.Header(), s.core.RetryAfter())
	http.Error(w, reason.String(), status)
}

// Configure replaces the settings. Queued requests keep their positions, and policies keep their state.
// If settings is invalid, Configure keeps the old settings and returns the error of settings.Validate.
func (s *Server) Configure(settings ServerSettings) error { return s.core.Configure(settings) }

// Snapshot returns the current counters and gauges.
func (s *Server) Snapshot() ServerSnapshot { return s.core.Snapshot() }

// Close rejects the queued requests and all later ones. Running requests continue.
// Pass it to [http.Server.RegisterOnShutdown], so that a shutdown does not wait for the queue to drain.
func (s *Server) Close() { s.core.Close() }
