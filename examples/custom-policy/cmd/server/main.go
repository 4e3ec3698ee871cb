// Command server serves HTTP with the policies of the experiment's variant wait_limit. Run it in the module's root.
package main

import (
	"log"
	"net/http"
	"time"

	"example.com/qsim/policies/httpguard"

	"example.org/custom-policy/waitlimit"
)

// newHandler wraps handler in the guard that experimentFile describes.
func newHandler(experimentFile string, handler http.Handler) (http.Handler, error) {
	option := httpguard.WithRegistry(waitlimit.NewRegistry())
	settings, err := httpguard.LoadServer(experimentFile, "wait_limit", "service.api", option)
	if err != nil {
		return nil, err
	}
	return httpguard.NewServer(settings).Wrap(handler), nil
}

func main() {
	simulateWork := func(http.ResponseWriter, *http.Request) { time.Sleep(20 * time.Millisecond) }
	handler, err := newHandler("experiment.toml", http.HandlerFunc(simulateWork))
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{Addr: "localhost:8080", Handler: handler, ReadTimeout: time.Minute, WriteTimeout: time.Minute}
	log.Fatal(server.ListenAndServe())
}
