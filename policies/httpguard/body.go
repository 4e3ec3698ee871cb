package httpguard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
)

// wrapBody returns a response body that calls cancel when it is closed. If body is writable, so is the result.
// A nil body is empty.
func wrapBody(body io.ReadCloser, cancel context.CancelFunc) io.ReadCloser {
	wrapped := &cancelOnCloseBody{ReadCloser: cmp.Or[io.ReadCloser](body, http.NoBody), cancel: cancel}
	if writer, isUpgraded := body.(io.Writer); isUpgraded {
		return &upgradedBody{cancelOnCloseBody: wrapped, Writer: writer}
	}
	return wrapped
}

// cancelOnCloseBody keeps the context of an attempt active until its response body is closed.
type cancelOnCloseBody struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (b *cancelOnCloseBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}

// upgradedBody is the body of a response with status 101, which is the connection itself.
type upgradedBody struct {
	*cancelOnCloseBody
	io.Writer
}

// CloseWrite half-closes the connection. httputil.ReverseProxy calls it to forward a half-close.
func (b *upgradedBody) CloseWrite() error {
	if conn, ok := b.Writer.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return http.ErrNotSupported
}

var errBodyTruncated = errors.New("httpguard: the response body was truncated to free its connection for a retry")

// bufferedBody is the start of a response body that has been closed.
type bufferedBody struct {
	prefix   bytes.Buffer
	finalErr error // io.EOF if prefix is the whole body, and otherwise errBodyTruncated
}

func (b *bufferedBody) Read(p []byte) (int, error) {
	if b.prefix.Len() == 0 {
		return 0, b.finalErr
	}
	return b.prefix.Read(p)
}
