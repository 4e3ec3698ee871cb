package main

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// The handler blocks until the first response arrives, so the estimated wait grows until it exceeds max_wait.
// The queue is unbounded and no other policy is enabled, so only wait_limit can reject a request.
func TestServerRejectsOnceEstimatedWaitExceedsLimit(t *testing.T) {
	const workerCount, maxRequestCount = 4, 200
	release := make(chan struct{})
	blockUntilRelease := func(http.ResponseWriter, *http.Request) { <-release }
	handler, err := newHandler("../../experiment.toml", http.HandlerFunc(blockUntilRelease))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()

	statuses := make(chan int, maxRequestCount)
	requestCount := 0
	for ; len(statuses) == 0 && requestCount < maxRequestCount; requestCount++ {
		go func() { statuses <- fetchStatus(server) }()
		time.Sleep(10 * time.Millisecond)
	}
	close(release)

	counts := map[int]int{}
	for range requestCount {
		counts[<-statuses]++
	}
	servedCount, rejectedCount := counts[http.StatusOK], counts[http.StatusServiceUnavailable]
	if servedCount <= workerCount || rejectedCount == 0 || servedCount+rejectedCount != requestCount {
		t.Errorf("expected over %d responses with status 200 and the rest with 503, got %v", workerCount, counts)
	}
}

// fetchStatus returns 0 if the request fails.
func fetchStatus(server *httptest.Server) int {
	response, err := server.Client().Get(server.URL)
	if err != nil {
		return 0
	}
	_ = response.Body.Close() // The body is empty.
	return response.StatusCode
}
