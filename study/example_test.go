package study_test

import (
	"context"
	"fmt"
	"log"

	"example.com/qsim/study"
)

// This example loads an experiment, adds a variant, runs it and reads a metric.
func Example() {
	experiment, err := study.Load("../experiments/retry-storm.toml")
	if err != nil {
		log.Fatal(err)
	}
	experiment.Set("replications", "2")
	experiment.Set("variant.newest_first.service.api.queue.order", "lifo")

	plan, err := experiment.Plan()
	if err != nil {
		log.Fatal(err) // The error lists every invalid setting, with its location and a hint.
	}
	results, err := plan.Run(context.Background(), study.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, point := range results.Points {
		success, err := results.Estimate(point, "after", "client.web.success_ratio")
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.0f%% succeed after the spike\n", point, 100*success.Mean)
	}
	// Output:
	// baseline: 0% succeed after the spike
	// short_queue: 100% succeed after the spike
	// newest_first: 100% succeed after the spike
}
