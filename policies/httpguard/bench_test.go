package httpguard

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/failsafe-go/failsafe-go/adaptivelimiter"
	"github.com/failsafe-go/failsafe-go/bulkhead"
	"github.com/failsafe-go/failsafe-go/failsafehttp"

	"example.com/qsim/policies"
)

// BenchmarkAdmit measures one request through the middleware to an empty handler, and the same with failsafe-go.
func BenchmarkAdmit(b *testing.B) {
	const workers = 1000
	next := http.HandlerFunc(noopHandler)
	fixed := ServerSettings{Workers: workers, Queue: policies.QueueConfig{Limit: new(workers), DropExpired: true}}
	adaptive := ServerSettings{
		Workers: workers, Concurrency: &policies.LimitConfig{Kind: policies.Gradient, Min: workers, Max: workers},
	}
	failsafeFixed := bulkhead.NewBuilder[*http.Response](workers).WithMaxWaitTime(time.Second).Build()
	failsafeAdaptive := adaptivelimiter.NewBuilder[*http.Response]().WithLimits(workers, workers, workers).Build()
	for _, c := range []struct {
		name    string
		handler http.Handler
		header  http.Header
	}{
		{"fixed/httpguard", NewServer(fixed).Wrap(next), nil},
		{"fixed/httpguard-deadline", NewServer(fixed).Wrap(next), http.Header{"Grpc-Timeout": {"250000u"}}},
		{"fixed/failsafe", failsafehttp.NewHandler(next, failsafeFixed), nil},
		{"adaptive/httpguard", NewServer(adaptive).Wrap(next), nil},
		{"adaptive/failsafe", failsafehttp.NewHandler(next, failsafeAdaptive), nil},
	} {
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		request.Header.Set("User-Agent", "benchmark")
		maps.Copy(request.Header, c.header)
		sendRequests := func(b *testing.B, shouldContinue func() bool) {
			recorder := httptest.NewRecorder()
			for shouldContinue() {
				c.handler.ServeHTTP(recorder, request)
			}
			if recorder.Code != http.StatusOK {
				b.Errorf("expected status 200, got %d", recorder.Code)
			}
		}
		b.Run(c.name+"/alone", func(b *testing.B) { sendRequests(b, b.Loop) })
		b.Run(c.name+"/contended", func(b *testing.B) {
			b.SetParallelism(8)
			b.RunParallel(func(pb *testing.PB) { sendRequests(b, pb.Next) })
		})
	}
}

// openLoopClient sends GET requests to url at a constant rate.
type openLoopClient struct {
	client       *http.Client
	url          string
	requests     sync.WaitGroup
	successCount atomic.Int64
}

// measureGoodput sends requestsPerSecond for 10 seconds, and returns the successes per second during that time.
func (c *openLoopClient) measureGoodput(requestsPerSecond int) float64 {
	const seconds = 10
	startTime, initialCount := time.Now(), c.successCount.Load()
	for i := range requestsPerSecond * seconds {
		offset := time.Duration(i) * time.Second / time.Duration(requestsPerSecond)
		time.Sleep(time.Until(startTime.Add(offset)))
		c.requests.Go(c.sendRequest)
	}
	return float64(c.successCount.Load()-initialCount) / time.Since(startTime).Seconds()
}

func (c *openLoopClient) sendRequest() {
	response, err := c.client.Get(c.url)
	if err != nil {
		return
	}
	_, _ = io.Copy(io.Discard, response.Body)
	err = response.Body.Close()
	if err == nil && response.StatusCode == http.StatusOK {
		c.successCount.Add(1)
	}
}

func measureLiveMegabytes() float64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc+memory.StackInuse) / 1e6
}

// BenchmarkOverload measures the peak goodput of a guarded server on loopback, and then sends it three times
// its capacity for a minute. It fails if goodput falls by over 10% or memory grows by over 25%.
func BenchmarkOverload(b *testing.B) {
	const workers, serviceTime, capacity = 20, 100 * time.Millisecond, 200
	queue := policies.QueueConfig{Limit: new(2 * workers), DropExpired: true}
	handler := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(serviceTime) })
	server := httptest.NewServer(NewServer(ServerSettings{Workers: workers, Queue: queue}).Wrap(handler))
	defer server.Close()
	transport := NewTransport(ClientSettings{Timeout: time.Second})
	transport.Base = &http.Transport{MaxIdleConnsPerHost: 4 * workers}
	load := &openLoopClient{client: &http.Client{Transport: transport}, url: server.URL}
	defer load.requests.Wait()

	for b.Loop() {
		load.measureGoodput(capacity) // Warm up the connections.
		peakGoodput := load.measureGoodput(capacity)
		var goodputs, megabytes [6]float64
		for i := range goodputs {
			goodputs[i] = load.measureGoodput(3 * capacity)
			megabytes[i] = measureLiveMegabytes()
		}
		peakGoodput = max(peakGoodput, slices.Max(goodputs[:]))
		minGoodput := slices.Min(goodputs[:])
		firstMegabytes, lastMegabytes := megabytes[0], megabytes[len(megabytes)-1]
		b.ReportMetric(peakGoodput, "peak/s")
		b.ReportMetric(minGoodput, "worst/s")
		b.ReportMetric(firstMegabytes, "first-MB")
		b.ReportMetric(lastMegabytes, "last-MB")
		if minGoodput < 0.9*peakGoodput || lastMegabytes > 1.25*firstMegabytes {
			b.Errorf("goodput was %.0f with a peak of %.0f, and memory was %.1f MB", goodputs, peakGoodput, megabytes)
		}
	}
}
