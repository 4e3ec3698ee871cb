package httpguard

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/policies"
	"example.com/qsim/policies/internal/guard"
)

// serveRequest passes one GET through server to handler. headerPairs alternates names and values.
func serveRequest(server *Server, handler http.HandlerFunc, headerPairs ...string) *httptest.ResponseRecorder {
	recorder, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
	for i := 0; i < len(headerPairs); i += 2 {
		request.Header.Add(headerPairs[i], headerPairs[i+1])
	}
	server.Wrap(handler).ServeHTTP(recorder, request)
	return recorder
}

func noopHandler(http.ResponseWriter, *http.Request) {}

func readTenant(r *http.Request) string { return r.Header.Get("Tenant") }

func TestServerResponds503ForOverloadAnd429ForQuota(t *testing.T) {
	const hint = 1200 * time.Millisecond
	server := NewServer(ServerSettings{
		RetryAfter: hint, Queue: policies.QueueConfig{Limit: new(0)}, Quota: &policies.QuotaConfig{Burst: new(2)},
	})
	var overloaded *httptest.ResponseRecorder
	serveRequest(server, func(http.ResponseWriter, *http.Request) { overloaded = serveRequest(server, noopHandler) })
	overQuota := serveRequest(server, noopHandler)
	for status, recorder := range map[int]*httptest.ResponseRecorder{503: overloaded, 429: overQuota} {
		assert.Equal(t, status, recorder.Code)
		assert.Equal(t, "2", recorder.Header().Get("Retry-After"))
		assert.Equal(t, Classification{Outcome: policies.Rejected, RetryAfter: hint}, Judge(recorder.Result(), nil))
	}
	server.Caller = readTenant
	assert.Equal(t, 200, serveRequest(server, noopHandler, "Tenant", "another").Code)
	assert.Equal(t, ServerSnapshot{Arrived: 4, Started: 2, Rejected: 1, OverQuota: 1}, server.Snapshot())
}

func TestServerSetsHandlerDeadlineFromHeaders(t *testing.T) {
	const grpc, envoy = "grpc-timeout", "x-envoy-expected-rq-timeout-ms"
	headersByRemainingTime := map[time.Duration][][]string{
		0: {{grpc, "0n"}},
		50 * time.Millisecond: {
			{grpc, "50000000n"}, {envoy, "50"},
			{grpc, "1S", envoy, "50"}, {grpc, "50m", grpc, "1H"}, {grpc, "invalid", envoy, "50"},
		},
		2 * time.Minute:   {{grpc, "2M"}},
		guard.MaxDuration: {{grpc, "99999999H"}, {envoy, strings.Repeat("9", 40)}},
		policies.Never: {
			{}, {envoy, "0"}, {envoy, "-5"}, {envoy, "1.5"}, {envoy, ""},
			{grpc, "5s"}, {grpc, "123456789n"}, {grpc, "-1S"}, {grpc, "+1S"}, {grpc, "S"}, {grpc, ""},
		},
	}
	synctest.Test(t, func(t *testing.T) {
		for expected, cases := range headersByRemainingTime {
			for _, headerPairs := range cases {
				actual := policies.Never
				recorder := serveRequest(NewServer(ServerSettings{}), func(_ http.ResponseWriter, r *http.Request) {
					if deadline, ok := r.Context().Deadline(); ok {
						actual = time.Until(deadline)
					}
				}, headerPairs...)
				assert.Equal(t, http.StatusOK, recorder.Code, headerPairs)
				assert.Equal(t, expected, actual, headerPairs)
			}
		}
	})
}

func TestHandlerDeadlineCancelsChildContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		startTime := time.Now()
		serveRequest(NewServer(ServerSettings{}), func(_ http.ResponseWriter, r *http.Request) {
			child, cancel := context.WithCancel(r.Context())
			defer cancel()
			<-child.Done()
			assert.Equal(t, context.DeadlineExceeded, context.Cause(r.Context()))
		}, "x-envoy-expected-rq-timeout-ms", "70")
		assert.Equal(t, 70*time.Millisecond, time.Since(startTime))
	})
}

func TestServerHonorsCriticalityOnlyOfTrustedRequests(t *testing.T) {
	server := NewServer(ServerSettings{})
	observeCriticality := func(headerPairs ...string) (actual policies.Criticality) {
		handler := func(_ http.ResponseWriter, r *http.Request) { actual = Criticality(r.Context()) }
		serveRequest(server, handler, headerPairs...)
		return actual
	}
	assert.Equal(t, policies.Default, observeCriticality("Criticality", "critical"))
	server.TrustCriticality = func(r *http.Request) bool { return r.Header.Get("External") == "" }
	assert.Equal(t, policies.Critical, observeCriticality("Criticality", "CRITICAL"))
	assert.Equal(t, policies.BestEffort, observeCriticality("Criticality", "best_effort"))
	assert.Equal(t, policies.Default, observeCriticality("Criticality", "critical", "External", "1"))
	assert.Equal(t, policies.Default, observeCriticality("Criticality", "critical_plus"))
	assert.Equal(t, policies.Default, observeCriticality("Criticality", "critical", "Criticality", "best_effort"))
}

func TestWithCriticalityReplacesUndefinedValueWithDefault(t *testing.T) {
	assert.Equal(t, policies.Default, Criticality(WithCriticality(t.Context(), policies.BestEffort+1)))
}

func TestServerReleasesWorkerAfterHandlerPanic(t *testing.T) {
	server := NewServer(ServerSettings{})
	abortHandler := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	assert.PanicsWithValue(t, http.ErrAbortHandler, func() { serveRequest(server, abortHandler) })
	assert.Equal(t, ServerSnapshot{Arrived: 1, Started: 1}, server.Snapshot())
}

// A client with a throttle requests the queue delay, so its handler gets a queueDelayWriter.
func TestGuardsSupportFlushAndHijack(t *testing.T) {
	paced := policies.CallerConfig{Throttle: &policies.ThrottleConfig{Kind: policies.Pace, Target: time.Hour}}
	for _, config := range []policies.CallerConfig{{}, paced} {
		headersReceived := make(chan struct{})
		flushOrEcho := func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Upgrade") == "" {
				w.(http.Flusher).Flush()
				<-headersReceived
				return
			}
			conn, buffer, err := w.(http.Hijacker).Hijack()
			if assert.NoError(t, err) {
				_, _ = io.WriteString(conn, upgradeResponse)
				line, _ := buffer.ReadString('\n')
				_, _ = io.WriteString(conn, line)
				assert.NoError(t, conn.Close())
			}
		}
		server := httptest.NewServer(NewServer(ServerSettings{}).Wrap(http.HandlerFunc(flushOrEcho)))
		client := &http.Client{Transport: NewTransport(ClientSettings{CallerConfig: config})}
		response, err := client.Get(server.URL)
		require.NoError(t, err)
		close(headersReceived)
		assert.Equal(t, config.Throttle != nil, response.Header.Get("Queue-Delay-Ns") == "0")
		require.NoError(t, response.Body.Close())

		response, err = client.Do(newUpgradeRequest(server.URL))
		require.NoError(t, err)
		_, err = io.WriteString(response.Body.(io.Writer), "hello\n")
		require.NoError(t, err)
		line, _ := bufio.NewReader(response.Body).ReadString('\n')
		assert.Equal(t, "hello\n", line)
		require.NoError(t, response.Body.Close())
		server.Close()
	}
}

const upgradeResponse = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: test\r\n\r\n"

func newUpgradeRequest(url string) *http.Request {
	request, _ := http.NewRequest(http.MethodGet, url, nil)
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"test"}}
	return request
}

func TestAdmissionAllocatesOnlyForDerivedContext(t *testing.T) {
	server := NewServer(ServerSettings{})
	server.TrustCriticality = func(*http.Request) bool { return true }
	handler := server.Wrap(http.HandlerFunc(noopHandler))
	recorder, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
	assert.Zero(t, testing.AllocsPerRun(100, func() { handler.ServeHTTP(recorder, request) }))
	request.Header = http.Header{"Grpc-Timeout": {"1S"}, "Criticality": {"critical"}}
	assert.LessOrEqual(t, testing.AllocsPerRun(100, func() { handler.ServeHTTP(recorder, request) }), 2.0)
}

func TestPackageImportsNoSimulatorGRPCOrPlotting(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output()
	require.NoError(t, err)
	require.Contains(t, string(output), "qsim/policies\n")
	assert.NotRegexp(t, `grpc|protobuf|gonum|prometheus|qsim/(sim|models|study|report|integrations)`, string(output))
}

// With a deadline, the handler gets a copy of the request, which net/http and outer middleware cannot see.
func TestServerCopiesPatternAndUploadsToOriginalRequest(t *testing.T) {
	uploadDirectory := t.TempDir()
	t.Setenv("TMPDIR", uploadDirectory)
	mux := http.NewServeMux()
	mux.HandleFunc("/upload", func(_ http.ResponseWriter, r *http.Request) { assert.NoError(t, r.ParseMultipartForm(0)) })
	handler := NewServer(ServerSettings{}).Wrap(mux)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r)
		assert.Equal(t, "/upload", r.Pattern)
	}))
	client := &http.Client{Transport: NewTransport(ClientSettings{Timeout: time.Minute})}
	form := "--b\r\nContent-Disposition: form-data; name=f; filename=f\r\n\r\ndata\r\n--b--\r\n"
	response, err := client.Post(server.URL+"/upload", "multipart/form-data; boundary=b", strings.NewReader(form))
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	server.Close()
	remainingFiles, err := os.ReadDir(uploadDirectory)
	require.NoError(t, err)
	assert.Empty(t, remainingFiles)
}
