package page

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/report/internal/reporttest"
)

// browser is a headless Chromium that fails its test on any exception, console message or network request.
type browser struct {
	t   testing.TB
	ctx context.Context
}

// newBrowser starts Chromium, or skips the test if it is not installed.
func newBrowser(t testing.TB) browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.NoSandbox, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, cancelTimeout := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopProcess := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)

	var mutex sync.Mutex
	var violations []string
	t.Cleanup(func() {
		closeTab()
		stopProcess()
		cancelTimeout()
		mutex.Lock()
		defer mutex.Unlock()
		assert.Empty(t, violations)
	})
	require.NoError(t, chromedp.Listen(ctx, func(event any) {
		if violation := describeViolation(event); violation != "" {
			mutex.Lock()
			defer mutex.Unlock()
			violations = append(violations, violation)
		}
	}))
	return browser{t: t, ctx: ctx}
}

// describeViolation returns "" if a report page may cause the browser event.
func describeViolation(event any) string {
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		url := event.Request.URL
		if !strings.HasSuffix(url, "/report.html") && !strings.HasPrefix(url, "data:") {
			return "request: " + url
		}
	case *runtime.EventExceptionThrown:
		return fmt.Sprintf("exception: %+v", event.ExceptionDetails.Exception)
	case *runtime.EventConsoleAPICalled:
		return fmt.Sprintf("console: %+v", event.Args)
	case *log.EventEntryAdded:
		return "log: " + event.Entry.Text
	}
	return ""
}

func (b browser) runAction(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, action))
}

func (b browser) openHTML(html string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "report.html")
	require.NoError(b.t, os.WriteFile(path, []byte(html), 0o600))
	b.runAction(chromedp.Navigate("file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/")))
}

// evaluate returns the value of a JavaScript expression, converted to a string.
func (b browser) evaluate(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	require.NoError(b.t, err)
	return text
}

// pressKeys sends keys to the element that is the value of the JavaScript expression element.
func (b browser) pressKeys(element, keys string) {
	b.t.Helper()
	b.evaluate(element + ".focus()")
	b.runAction(chromedp.KeyEvent(keys))
}

func TestHTMLControlsUpdateChartsAndTables(t *testing.T) {
	const (
		timeSection = `document.querySelector("section:last-of-type")`
		pixels      = timeSection + `.querySelector("canvas").toDataURL()`
		legendText  = timeSection + `.querySelector(".legend").textContent`
		tablesText  = `document.getElementById("tables").textContent`
		lastChart   = `charts.at(-1).container`
		xRange      = `(({ min, max }) => [min, max])(charts.at(-1).plot.scales.x)`
	)
	b := newBrowser(t)
	p := newRunPage(t, reporttest.DeterministicTOML+"sweep.load = [0.5, 1, 1.5]\nsweep.service.api.workers = [1, 2]")
	b.openHTML(renderToString(t, p.WriteHTML))

	initialPixels := b.evaluate(pixels)
	assert.NotContains(t, b.evaluate(tablesText), "75")
	b.pressKeys(`document.querySelector("input[type=range]")`, kb.ArrowRight)
	assert.NotEqual(t, initialPixels, b.evaluate(pixels), "the slider must redraw the chart")
	assert.Contains(t, b.evaluate(tablesText), "75")
	b.pressKeys(timeSection+`.querySelector(".plot")`, kb.ArrowRight+kb.ArrowRight)
	assert.Regexp(t, `offered(70|80)`, b.evaluate(legendText), "75 requests/s is 7 or 8 requests in a step of 100 ms")

	visiblePixels := b.evaluate(pixels)
	const legendButton = timeSection + `.querySelector(".legend button")`
	b.evaluate(legendButton + ".click()")
	assert.Equal(t, "false", b.evaluate(legendButton+".ariaPressed"))
	assert.NotEqual(t, visiblePixels, b.evaluate(pixels), "the legend must hide the series")

	b.pressKeys(lastChart, "+")
	assert.Equal(t, "1,3", b.evaluate(xRange))
	b.pressKeys(lastChart, kb.Escape)
	assert.Equal(t, "0,4", b.evaluate(xRange))

	b.pressKeys(`charts.find(chart => chart instanceof HeatMap).container`, kb.ArrowLeft+kb.ArrowUp)
	assert.Equal(t, "1,2", b.evaluate(`[...document.querySelectorAll("#controls b")].map(b => b.textContent)`))
}

func TestHTMLShowsMarkupAsTextOnNarrowScreen(t *testing.T) {
	b := newBrowser(t)
	b.runAction(chromedp.EmulateViewport(360, 700))
	for _, p := range []*Page{newRunPage(t, reporttest.MarkupNamesTOML), newCliffPage(t)} {
		b.openHTML(renderToString(t, p.WriteHTML))
		assert.Equal(t, reporttest.MarkupText, b.evaluate(`document.querySelector("h1").textContent`))
		assert.Equal(t, "2", b.evaluate(`document.scripts.length`))
		assert.Equal(t, "true", b.evaluate(`charts.length > 0 && charts.every(chart => chart.plot)`))
		assert.Equal(t, "true", b.evaluate(`document.documentElement.scrollWidth <= 360`), "the page must not overflow")
	}
}

// BenchmarkOpenPage measures the time to open the page of a sweep of 1,000 points and draw its charts.
func BenchmarkOpenPage(b *testing.B) {
	chromium := newBrowser(b)
	html := renderToString(b, newRunPage(b, thousandPointsTOML).WriteHTML)
	for b.Loop() {
		chromium.openHTML(html)
		require.Equal(b, "true", chromium.evaluate(`charts.every(chart => chart.plot.status === 1)`))
	}
	b.ReportMetric(float64(len(html))/1e6, "MB")
}
