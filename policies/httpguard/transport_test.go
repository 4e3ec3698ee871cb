package httpguard

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/policies"
)

// responder returns the status and the latency of an attempt. attemptNumber counts from 1.
type responder func(attemptNumber int32, r *http.Request) (status int, latency time.Duration)

func newConstantResponder(status int, latency time.Duration) responder {
	return func(int32, *http.Request) (int, time.Duration) { return status, latency }
}

// fakeBackend is a RoundTripper that uses no network.
type fakeBackend struct {
	respond                     responder
	attemptCount, openBodyCount atomic.Int32
}

func (b *fakeBackend) RoundTrip(r *http.Request) (*http.Response, error) {
	status, latency := b.respond(b.attemptCount.Add(1), r)
	select {
	case <-time.After(latency):
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	return &http.Response{StatusCode: status, Request: r, Body: b.openBody()}, nil
}

const backendBodyText = "details"

// openBody returns a body that counts in openBodyCount until it is closed.
func (b *fakeBackend) openBody() io.ReadCloser {
	b.openBodyCount.Add(1)
	return countedBody{Reader: strings.NewReader(backendBodyText), openCount: &b.openBodyCount}
}

type countedBody struct {
	io.Reader
	openCount *atomic.Int32
}

func (b countedBody) Close() error {
	b.openCount.Add(-1)
	return nil
}

func newTestTransport(config policies.CallerConfig, respond responder) (*Transport, *fakeBackend) {
	backend := &fakeBackend{respond: respond}
	transport := NewTransport(ClientSettings{CallerConfig: config})
	transport.Base = backend
	return transport, backend
}

const backendURL = "http://service.invalid/"

func sendGet(ctx context.Context, transport *Transport) (*http.Response, error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, backendURL, nil)
	return transport.RoundTrip(request)
}

var threeAttempts = policies.RetryConfig{Attempts: 3}

// Three attempts with one hedge each make six.
func TestTransportResendsOnlyIdempotentReplayableRequests(t *testing.T) {
	config := policies.CallerConfig{Retry: threeAttempts, Hedge: &policies.HedgeConfig{After: time.Millisecond}}
	for name, c := range map[string]struct {
		method, idempotencyKey           string
		isStreamed, isDeclaredIdempotent bool
		expectedAttempts                 int32
	}{
		"PUT":                 {method: "PUT", expectedAttempts: 6},
		"POST":                {method: "POST", expectedAttempts: 1},
		"PATCH":               {method: "PATCH", expectedAttempts: 1},
		"Idempotency-Key":     {method: "POST", idempotencyKey: "k", expectedAttempts: 6},
		"declared idempotent": {method: "POST", isDeclaredIdempotent: true, expectedAttempts: 6},
		"no GetBody":          {method: "PUT", isStreamed: true, isDeclaredIdempotent: true, expectedAttempts: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			transport, backend := newTestTransport(config, func(_ int32, r *http.Request) (int, time.Duration) {
				body, _ := io.ReadAll(r.Body)
				assert.Equal(t, "payload", string(body), name)
				return 503, time.Second
			})
			request, _ := http.NewRequest(c.method, backendURL, strings.NewReader("payload"))
			if c.idempotencyKey != "" {
				request.Header.Set("Idempotency-Key", c.idempotencyKey)
			}
			if c.isStreamed {
				request.GetBody = nil
			}
			if c.isDeclaredIdempotent {
				transport.Idempotent = func(*http.Request) bool { return true }
			}
			response, err := transport.RoundTrip(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			synctest.Wait()
			assert.Equal(t, c.expectedAttempts, backend.attemptCount.Load(), name)
			assert.Zero(t, backend.openBodyCount.Load(), name)
		})
	}
}

func TestIdempotentIgnoresEmptyKey(t *testing.T) {
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		assert.False(t, Idempotent(&http.Request{Method: http.MethodPost, Header: http.Header{name: {""}}}), name)
	}
}

// The grpc-timeout values are worked examples of gRPC's encoding.
func TestTransportSendsRemainingTimeAndCriticality(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			contextTimeout              time.Duration
			expectedGRPC, expectedEnvoy string
		}{
			{50 * time.Millisecond, "50000000n", "50"},
			{100 * time.Millisecond, "100000u", "100"},
			{time.Second + 1, "1000001u", "1001"},
			{time.Hour, "2000000u", "2000"},
		} {
			ctx, cancel := context.WithTimeout(WithCriticality(t.Context(), policies.BestEffort), c.contextTimeout)
			transport, _ := newTestTransport(policies.CallerConfig{Timeout: 2 * time.Second}, newConstantResponder(200, 0))
			response, err := sendGet(ctx, transport)
			require.NoError(t, err)
			expected := http.Header{
				"Grpc-Timeout":                   {c.expectedGRPC},
				"X-Envoy-Expected-Rq-Timeout-Ms": {c.expectedEnvoy},
				"Criticality":                    {"best_effort"},
			}
			assert.Equal(t, expected, response.Request.Header)
			cancel()
		}
	})
}

func TestTransportRemovesForwardedHeaders(t *testing.T) {
	transport, _ := newTestTransport(policies.CallerConfig{}, newConstantResponder(200, 0))
	proxied := &http.Request{Header: http.Header{"Criticality": {"critical"}, "Grpc-Timeout": {"9H"}}}
	response, err := transport.RoundTrip(proxied)
	require.NoError(t, err)
	assert.Empty(t, response.Request.Header, "a trusted proxy must not forward the headers of an untrusted caller")
	assert.Len(t, proxied.Header, 2, "RoundTrip must not modify its argument")
}

func TestJudgeParsesRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		formatDate := func(offset time.Duration) string { return time.Now().Add(offset).UTC().Format(http.TimeFormat) }
		for value, expected := range map[string]time.Duration{
			"120":                        2 * time.Minute,
			formatDate(30 * time.Second): 30 * time.Second,
			formatDate(-time.Hour):       0,
			"1.5":                        0,
			"-1":                         0,
			"soon":                       0,
			"99999999999999999999":       1 << 60,
		} {
			response := &http.Response{StatusCode: 503, Header: http.Header{"Retry-After": {value}}}
			assert.Equal(t, expected, Judge(response, nil).RetryAfter, value)
		}
	})
}

func TestLosingHedgeLeaksNoBodyOrContext(t *testing.T) {
	for _, cancelsLoser := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			var loserCtx context.Context
			config := policies.CallerConfig{Hedge: &policies.HedgeConfig{After: time.Second, Cancel: cancelsLoser}}
			transport, backend := newTestTransport(config, func(attemptNumber int32, r *http.Request) (int, time.Duration) {
				if attemptNumber == 1 {
					loserCtx = r.Context()
					return 200, time.Minute
				}
				return 201, 0
			})
			response, err := sendGet(t.Context(), transport)
			require.NoError(t, err)
			synctest.Wait()
			assert.Equal(t, 201, response.StatusCode)
			assert.Equal(t, cancelsLoser, loserCtx.Err() != nil)
			require.NoError(t, response.Request.Context().Err(), "the winner's body must stay readable")
			require.NoError(t, response.Body.Close())
			require.Error(t, response.Request.Context().Err())
			time.Sleep(time.Hour)
			assert.Zero(t, backend.openBodyCount.Load())
			assert.Error(t, loserCtx.Err())
		})
	}
}

func TestTransportReturnsLastResponseWhenBreakerRejectsRetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := policies.CallerConfig{Retry: threeAttempts, Breaker: &policies.BreakerConfig{MinCalls: 2}}
		transport, backend := newTestTransport(config, newConstantResponder(500, 0))
		response, err := sendGet(t.Context(), transport)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		assert.Equal(t, backendBodyText, string(body))

		_, err = transport.RoundTrip(&http.Request{Body: backend.openBody()})
		require.ErrorIs(t, err, ErrThrottled)
		assert.Equal(t, policies.Throttled, Judge(nil, err).Outcome)
		assert.Zero(t, backend.openBodyCount.Load(), "a body that is never sent must be closed")
		assert.Equal(t, ClientSnapshot{Requests: 2, Attempts: 2, Retries: 1, Errored: 1, Throttled: 1}, transport.Snapshot())
	})
}

// A cancellation in the last 5% of the time before the deadline is a timeout, which opens the breaker.
func TestBreakerIgnoresCancellationUnlessNearDeadline(t *testing.T) {
	for _, c := range []struct {
		cancelAfter      time.Duration
		expectedErr      error
		expectedSnapshot ClientSnapshot
	}{
		{time.Millisecond, context.Canceled, ClientSnapshot{Requests: 2, Attempts: 2, Canceled: 2}},
		{time.Second - time.Microsecond, ErrThrottled, ClientSnapshot{Requests: 2, Attempts: 1, TimedOut: 1, Throttled: 1}},
	} {
		synctest.Test(t, func(t *testing.T) {
			config := policies.CallerConfig{Breaker: &policies.BreakerConfig{MinCalls: 1}}
			transport, _ := newTestTransport(config, newConstantResponder(200, time.Hour))
			var err error
			for range 2 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				time.AfterFunc(c.cancelAfter, cancel)
				_, err = sendGet(ctx, transport)
			}
			require.ErrorIs(t, err, c.expectedErr)
			assert.Equal(t, c.expectedSnapshot, transport.Snapshot())
		})
	}
}

func TestPoolLeaksNoSlotAfterPanicOrTimeout(t *testing.T) {
	for _, hedge := range []*policies.HedgeConfig{nil, {After: time.Hour}} {
		synctest.Test(t, func(t *testing.T) {
			panicValue := errors.New("backend panic")
			config := policies.CallerConfig{Concurrency: &policies.LimitConfig{Limit: 1}, Hedge: hedge}
			transport, _ := newTestTransport(config, func(int32, *http.Request) (int, time.Duration) {
				time.Sleep(time.Minute)
				panic(panicValue)
			})
			go assert.PanicsWithValue(t, panicValue, func() { _, _ = sendGet(t.Context(), transport) })
			synctest.Wait()
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := sendGet(ctx, transport)
			require.ErrorIs(t, err, context.DeadlineExceeded)
			time.Sleep(time.Hour)
			assert.Equal(t, ClientSnapshot{Requests: 2, Attempts: 1, TimedOut: 1}, transport.Snapshot())
		})
	}
}

// checksumTrailerReader is an empty reader that sets a trailer when it is read.
type checksumTrailerReader struct{ trailer http.Header }

func (r checksumTrailerReader) Read([]byte) (int, error) {
	r.trailer.Set("Checksum", "abc123")
	return 0, io.EOF
}

func TestTransportSendsTrailerAndDoesNotRetry(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		assert.Equal(t, "abc123", r.Trailer.Get("Checksum"))
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer server.Close()
	request, _ := http.NewRequest(http.MethodPut, server.URL, nil)
	request.Trailer = http.Header{"Checksum": nil}
	request.GetBody = func() (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(strings.NewReader("data"), checksumTrailerReader{trailer: request.Trailer})), nil
	}
	request.Body, _ = request.GetBody()
	transport := NewTransport(ClientSettings{Retry: threeAttempts})
	response, err := transport.RoundTrip(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.EqualValues(t, 1, transport.Snapshot().Attempts)
}

// Without CloseWrite, a reverse proxy closes the whole connection on a half-close, and loses the rest of the response.
func TestUpgradedBodySupportsHalfClose(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, buffer, err := http.NewResponseController(w).Hijack()
		if assert.NoError(t, err) {
			_, _ = io.WriteString(conn, upgradeResponse)
			_, _ = io.Copy(io.Discard, buffer)
			_, _ = io.WriteString(conn, "after EOF")
			assert.NoError(t, conn.Close())
		}
	}))
	defer server.Close()
	response, err := NewTransport(ClientSettings{}).RoundTrip(newUpgradeRequest(server.URL))
	require.NoError(t, err)
	conn, ok := response.Body.(interface{ CloseWrite() error })
	require.True(t, ok)
	require.NoError(t, conn.CloseWrite())
	remainder, _ := io.ReadAll(response.Body)
	assert.Equal(t, "after EOF", string(remainder))
	assert.NoError(t, response.Body.Close())
}
