package report_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"example.com/qsim/report"
	"example.com/qsim/study"
)

// This example writes the tables of an experiment, and then renders its figures from them without simulating.
func Example() {
	parsed, err := study.Parse("steady.toml", []byte(`duration = "10s"
client.web = { target = "api", rate = 50 }
service.api.work = "10ms"`))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := parsed.Plan()
	if err != nil {
		log.Fatal(err)
	}
	directory, err := os.MkdirTemp("", "qsim")
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()

	config := report.OutputConfig{Directory: directory, Formats: []report.Format{report.CSV}}
	fileNames, err := report.Write(ctx, report.NewRunAnalysis(plan), config, study.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fileNames)

	stored, err := report.OpenResults(directory, nil)
	if err != nil {
		log.Fatal(err)
	}
	fileNames, err = stored.Render(ctx, report.OutputConfig{Formats: []report.Format{report.SVG}}, study.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fileNames)

	if err := os.RemoveAll(directory); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [summary.csv timeline.csv manifest.json]
	// [time.svg manifest.json]
}
