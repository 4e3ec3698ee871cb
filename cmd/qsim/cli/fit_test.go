package cli_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// workerPoolHandler is an HTTP handler of known capacity: each request occupies a worker, and sleeps for 40 to 120 ms.
type workerPoolHandler struct {
	workerSemaphore                  chan struct{}
	requestCount, totalServiceTimeNs atomic.Int64
}

func (h *workerPoolHandler) ServeHTTP(http.ResponseWriter, *http.Request) {
	h.workerSemaphore <- struct{}{}
	startTime := time.Now()
	requestNumber := h.requestCount.Add(1)
	time.Sleep(time.Duration(40+requestNumber*37%81) * time.Millisecond)
	h.totalServiceTimeNs.Add(int64(time.Since(startTime)))
	<-h.workerSemaphore
}

// capacity returns the requests per second that h can serve, from the measured service times. With 6 workers it is
// 75, or less if the host is busy and the sleeps overrun.
func (h *workerPoolHandler) capacity() float64 {
	meanServiceSeconds := time.Duration(h.totalServiceTimeNs.Load()).Seconds() / float64(h.requestCount.Load())
	return float64(cap(h.workerSemaphore)) / meanServiceSeconds
}

const k6RampScript = `import http from 'k6/http';
export const options = { scenarios: { ramp: {
  executor: 'ramping-arrival-rate', startRate: 10, preAllocatedVUs: 120, stages: [{ target: 110, duration: '14s' }],
} } };
export default function () { http.get('%s'); }`

func TestFitAndCliffFindCapacityOfLiveServer(t *testing.T) {
	for _, loadTest := range []struct {
		program string
		// inputFormat is the program's standard input, with %s for the URL of the server.
		inputFormat  string
		commandLines []string
	}{
		{"vegeta", "GET %s", []string{
			"attack -rate 25 -duration 6s -output light",
			"attack -rate 95 -duration 8s -output heavy",
		}},
		{"k6", k6RampScript, []string{"run --no-usage-report --address 127.0.0.1:0 --out json=ramp.json.gz -"}},
	} {
		t.Run(loadTest.program, func(t *testing.T) {
			if _, err := exec.LookPath(loadTest.program); err != nil {
				t.Skipf("%s is not installed", loadTest.program)
			}
			t.Parallel()
			handler := &workerPoolHandler{workerSemaphore: make(chan struct{}, 6)}
			server := httptest.NewServer(handler)
			defer server.Close()
			dataDirectory := t.TempDir()
			for _, commandLine := range loadTest.commandLines {
				command := exec.CommandContext(t.Context(), loadTest.program, strings.Fields(commandLine)...)
				command.Dir = dataDirectory
				command.Stdin = strings.NewReader(fmt.Sprintf(loadTest.inputFormat, server.URL) + "\n")
				output, err := command.CombinedOutput()
				require.NoError(t, err, "%s", output)
			}

			dataPaths, err := filepath.Glob(filepath.Join(dataDirectory, "*"))
			require.NoError(t, err)
			experiment, err := exec.CommandContext(t.Context(), "qsim", append([]string{"fit"}, dataPaths...)...).Output()
			require.NoError(t, err)
			assert.Contains(t, string(experiment), "\nworkers = 6\n")
			experimentPath := filepath.Join(dataDirectory, "fitted.toml")
			require.NoError(t, os.WriteFile(experimentPath, experiment, 0o600))

			outputDirectory := t.TempDir()
			cliff := exec.CommandContext(t.Context(),
				"qsim", "cliff", experimentPath, "--out", outputDirectory, "--formats", "csv")
			require.EqualError(t, cliff.Run(), "exit status 1", "a service with an unbounded queue must collapse")
			collapseLoad := readFirstCell(t, filepath.Join(outputDirectory, "cliff.csv"), "collapse_load")
			assert.InEpsilon(t, handler.capacity(), collapseLoad, 0.07)
		})
	}
}

// readFirstCell returns the number in column, in the first row after the header of the CSV file at path.
func readFirstCell(t *testing.T, path, column string) float64 {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	require.NoError(t, err)
	value, err := strconv.ParseFloat(rows[1][slices.Index(rows[0], column)], 64)
	require.NoError(t, err)
	return value
}
