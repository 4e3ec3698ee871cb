package httpguard_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"example.com/qsim/policies/httpguard"
)

func Example() {
	serverSettings, err := httpguard.LoadServer("testdata/my-service.toml", "guarded", "service.api")
	if err != nil {
		log.Fatal(err)
	}
	clientSettings, err := httpguard.LoadClient("testdata/my-service.toml", "guarded", "client.web")
	if err != nil {
		log.Fatal(err)
	}
	for _, unused := range serverSettings.Unused {
		fmt.Printf("%s: %s\n", unused.Path, unused.Message)
	}

	server := httptest.NewServer(httpguard.NewServer(serverSettings).Wrap(http.NotFoundHandler()))
	defer server.Close()
	client := &http.Client{Transport: httpguard.NewTransport(clientSettings)}
	if response, err := client.Get(server.URL); err == nil {
		fmt.Println(response.Status)
		_ = response.Body.Close()
	}
	// Output:
	// service.api.work: models the behavior of the handler
	// variant.guarded.service.api.cancel: depends on the handler, which must return when its context is done
	// 404 Not Found
}

// This example exports the snapshot of a server to Prometheus.
func ExampleServer_Snapshot() {
	guard := httpguard.NewServer(httpguard.ServerSettings{})
	requests := prometheus.NewDesc("guard_requests_total", "Requests by decision.", []string{"decision"}, nil)
	queueDelay := prometheus.NewDesc("guard_queue_delay_seconds", "Estimated time to drain the queue.", nil, nil)
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		snapshot := guard.Snapshot()
		for decision, count := range map[string]uint64{
			"started":    snapshot.Started,
			"rejected":   snapshot.Rejected,
			"over_quota": snapshot.OverQuota,
			"expired":    snapshot.Expired,
		} {
			metrics <- prometheus.MustNewConstMetric(requests, prometheus.CounterValue, float64(count), decision)
		}
		metrics <- prometheus.MustNewConstMetric(queueDelay, prometheus.GaugeValue, snapshot.QueueDelaySeconds)
	}))

	guard.Wrap(http.NotFoundHandler()).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))

	// A service would pass registry to promhttp.HandlerFor, and serve that handler outside the guard.
	families, _ := registry.Gather()
	for _, family := range families {
		_, _ = expfmt.MetricFamilyToText(os.Stdout, family)
	}
	// Output:
	// # HELP guard_queue_delay_seconds Estimated time to drain the queue.
	// # TYPE guard_queue_delay_seconds gauge
	// guard_queue_delay_seconds 0
	// # HELP guard_requests_total Requests by decision.
	// # TYPE guard_requests_total counter
	// guard_requests_total{decision="expired"} 0
	// guard_requests_total{decision="over_quota"} 0
	// guard_requests_total{decision="rejected"} 0
	// guard_requests_total{decision="started"} 1
}
