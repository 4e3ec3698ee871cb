package live

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"

	"example.com/qsim/policies"
	"example.com/qsim/policies/httpguard"
)

// httpProtocol is HTTP/1.1. Each attempt in flight has its own connection, which a timeout closes.
type httpProtocol struct{}

func (httpProtocol) String() string { return "HTTP" }

// degradedHeader is present in a degraded response.
const degradedHeader = "Degraded"

var httpStatusByOutcome = [...]int{
	policies.Succeeded: http.StatusNoContent,
	policies.Errored:   http.StatusInternalServerError,
	policies.Rejected:  http.StatusServiceUnavailable,
	policies.TimedOut:  http.StatusGatewayTimeout,
}

func (httpProtocol) startServer(t *task, listener net.Listener) error {
	run := t.run
	guard := httpguard.NewServer(t.service.buildSettings())
	guard.TrustCriticality = func(*http.Request) bool { return true }
	guard.Caller = func(r *http.Request) string { return r.Header.Get(callerIndexHeader) }
	t.guard = guard
	t.httpTransport = &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return run.config.network.dial(ctx, address)
		},
		MaxIdleConnsPerHost: maxOpenCount,
	}

	server := &http.Server{Handler: newHTTPHandler(t, guard), ErrorLog: log.New(&run.monitor, "", 0)}
	run.goroutines.Go(func() { _ = server.Serve(listener) }) // If it stops early, its callers record the failure.
	closeServer := func() { _ = server.Close() }
	run.cleanups = append(run.cleanups, guard.Close, closeServer, t.httpTransport.CloseIdleConnections)
	return nil
}

// newHTTPHandler chains t.receiveAttempt, guard and t.handleAttempt.
func newHTTPHandler(t *task, guard *httpguard.Server) http.Handler {
	guarded := guard.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		result := t.handleAttempt(r.Context(), httpguard.Degraded(r.Context()))
		if result.isDegraded {
			w.Header().Set(degradedHeader, "1")
		}
		if result.RetryAfter > 0 {
			httpguard.SetRetryAfter(w.Header(), result.RetryAfter)
		}
		w.WriteHeader(httpStatusByOutcome[result.Outcome])
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := parseAttemptOrigin(r.Header.Get(callerIndexHeader), r.Header.Get(requestIDHeader))
		t.receiveAttempt(r.Context(), origin, func(ctx context.Context) { guarded.ServeHTTP(w, r.WithContext(ctx)) })
	})
}

type httpClient struct{ *httpguard.Transport }

func (httpProtocol) newClient(settings httpguard.ClientSettings) guardedClient {
	transport := httpguard.NewTransport(settings)
	transport.Base = httpBalancer{}
	return httpClient{Transport: transport}
}

// requestKey is the context key with which httpClient passes a *request to httpBalancer.
type requestKey struct{}

func (c httpClient) send(ctx context.Context, r *request) response {
	ctx = context.WithValue(ctx, requestKey{}, r)
	// The method and the URL are valid constants, so this cannot fail. httpBalancer replaces the host.
	httpRequest, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://balancer/", nil)
	callerIndex, requestID := r.formatOrigin()
	httpRequest.Header.Set(callerIndexHeader, callerIndex)
	httpRequest.Header.Set(requestIDHeader, requestID)

	httpResponse, err := c.RoundTrip(httpRequest)
	result := response{Classification: httpguard.Judge(httpResponse, err)}
	if err == nil {
		result.isDegraded = result.Outcome == policies.Succeeded && httpResponse.Header.Get(degradedHeader) != ""
		_, _ = io.Copy(io.Discard, httpResponse.Body) // Draining the body lets the connection be reused.
		_ = httpResponse.Body.Close()
	}
	return result
}

// httpBalancer is the RoundTripper below the guard. It sends each attempt to the task that its request selects.
type httpBalancer struct{}

// RoundTrip modifies httpRequest, which is safe because the guard clones it for each attempt.
func (httpBalancer) RoundTrip(httpRequest *http.Request) (*http.Response, error) {
	ctx := httpRequest.Context()
	r, _ := ctx.Value(requestKey{}).(*request)
	t := r.startAttempt()
	defer r.finishAttempt(t)
	httpRequest.URL.Host = t.address
	httpResponse, err := t.httpTransport.RoundTrip(httpRequest)
	if err != nil && ctx.Err() == nil {
		r.recordConnectionError(err)
	}
	return httpResponse, err
}
