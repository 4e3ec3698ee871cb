package cli

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	progressStepCount = 1000
	// progressDelay is the time before a bar first appears, so that short commands show none.
	progressDelay = 300 * time.Millisecond
)

// progressBar shows the completed fraction of the work on a terminal. It is safe for concurrent use, and the methods
// of a nil *progressBar do nothing. They ignore write errors, which must not stop the work.
type progressBar struct {
	bar       *progressbar.ProgressBar
	startTime time.Time

	mutex             sync.Mutex
	completedFraction float64
}

// newProgressBar returns nil if output is not a terminal.
func newProgressBar(output io.Writer, label string) *progressBar {
	file, isFile := output.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	bar := progressbar.NewOptions(progressStepCount,
		progressbar.OptionSetWriter(output),
		progressbar.OptionSetDescription(label),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
	return &progressBar{bar: bar, startTime: time.Now()}
}

// advance records the completion of a further fraction of the work.
func (p *progressBar) advance(fraction float64) {
	if p == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.completedFraction += fraction
	if time.Since(p.startTime) > progressDelay {
		_ = p.bar.Set(min(progressStepCount-1, int(p.completedFraction*progressStepCount)))
	}
}

// clear erases the bar from the terminal. The next call to advance draws it again.
func (p *progressBar) clear() {
	if p != nil {
		_ = p.bar.Clear()
	}
}

// startTimedProgress advances p at the rate that completes it after totalSeconds. stop ends that and clears p.
func startTimedProgress(p *progressBar, totalSeconds float64) (stop func()) {
	const tickInterval = 500 * time.Millisecond
	ticks := time.Tick(tickInterval)
	stopRequests := make(chan struct{})
	go func() {
		for {
			select {
			case <-ticks:
				p.advance(tickInterval.Seconds() / totalSeconds)
			case <-stopRequests:
				return
			}
		}
	}()
	return func() {
		stopRequests <- struct{}{} // The send waits for any advance in progress, which would redraw the bar.
		p.clear()
	}
}
