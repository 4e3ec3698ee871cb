package httpguard

import (
	"bufio"
	"net"
	"net/http"
	"time"

	"example.com/qsim/policies/internal/guard"
)

// queueDelayWriter sets the Queue-Delay-Ns header just before the headers are sent. It wraps only the responses
// to requests that have Want-Queue-Delay; every other handler gets the original ResponseWriter.
type queueDelayWriter struct {
	http.ResponseWriter
	server      *guard.Server
	isHeaderSet bool
}

func (w *queueDelayWriter) setHeaderOnce() {
	if w.isHeaderSet {
		return
	}
	w.isHeaderSet = true
	w.Header().Set(guard.QueueDelayHeader, guard.FormatDuration(w.server.QueueDelay(), time.Nanosecond))
}

func (w *queueDelayWriter) WriteHeader(status int) {
	w.setHeaderOnce()
	w.ResponseWriter.WriteHeader(status)
}

func (w *queueDelayWriter) Write(data []byte) (int, error) {
	w.setHeaderOnce()
	return w.ResponseWriter.Write(data)
}

func (w *queueDelayWriter) Flush() { _ = w.FlushError() } // An http.Flusher cannot return the error.

func (w *queueDelayWriter) FlushError() error {
	w.setHeaderOnce()
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *queueDelayWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return http.NewResponseController(w.ResponseWriter).Hijack()
}

func (w *queueDelayWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
