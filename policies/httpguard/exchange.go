package httpguard

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"example.com/qsim/policies"
	"example.com/qsim/policies/internal/guard"
)

// Reading the body of a failed attempt lets its connection be reused. These bound the cost of doing so.
const (
	maxBufferedBytes = 64 << 10
	maxBufferingTime = 100 * time.Millisecond
)

// exchange implements [guard.Exchange] for one HTTP request.
type exchange struct {
	base    http.RoundTripper
	request *http.Request
	// isBodyClaimed is true once request.Body has been sent or closed. Later attempts call request.GetBody.
	isBodyClaimed atomic.Bool
}

// roundTripResult is the response or the error of one attempt.
type roundTripResult struct {
	response *http.Response
	err      error
	cancel   context.CancelFunc // cancels the attempt's context; nil if response is nil
}

func hasBody(r *http.Request) bool { return r.Body != nil && r.Body != http.NoBody }

// cloneRequest is r.Clone, except that the clone shares r.Trailer, whose values are set while the body is read.
func cloneRequest(ctx context.Context, r *http.Request) *http.Request {
	clone := r.Clone(ctx)
	if len(r.Trailer) > 0 {
		clone.Trailer = r.Trailer
	}
	return clone
}

func (e *exchange) Send(
	ctx context.Context, cancel context.CancelFunc, attempt guard.Attempt,
) (roundTripResult, Classification) {
	request, err := e.newAttemptRequest(ctx, attempt)
	if err != nil {
		cancel()
		// Like a throttled attempt, this one was never sent, so it says nothing about the server and is not retried.
		return e.NewFailure(err), Classification{Outcome: policies.Throttled}
	}
	response, err := e.base.RoundTrip(request)
	if err != nil {
		cancel()
		return e.NewFailure(err), Judge(nil, err)
	}
	response.Body = wrapBody(response.Body, cancel)
	return roundTripResult{response: response, cancel: cancel}, Judge(response, nil)
}

// newAttemptRequest returns a clone of the request with an unread body and the headers of attempt.
// It fails only if GetBody does.
func (e *exchange) newAttemptRequest(ctx context.Context, attempt guard.Attempt) (*http.Request, error) {
	request := cloneRequest(ctx, e.request)
	if hasBody(request) {
		wasClaimed := e.isBodyClaimed.Swap(true)
		if wasClaimed {
			body, err := request.GetBody()
			if err != nil {
				return nil, err
			}
			request.Body = body
		}
	}
	if request.Header == nil {
		request.Header = http.Header{}
	}
	setAttemptHeaders(request.Header, attempt)
	return request, nil
}

func (*exchange) NewFailure(err error) roundTripResult { return roundTripResult{err: err} }

// BufferAndClose keeps the start of the body, because result becomes the request's response if the breaker or
// the throttle rejects the retry.
func (*exchange) BufferAndClose(result roundTripResult) roundTripResult {
	if result.response == nil {
		return result
	}
	timer := time.AfterFunc(maxBufferingTime, result.cancel)
	defer timer.Stop()

	body := result.response.Body
	buffered := &bufferedBody{finalErr: errBodyTruncated}
	// An upgraded connection is not read, because canceling the context would not interrupt the read.
	if _, isUpgraded := body.(io.Writer); !isUpgraded {
		_, err := io.CopyN(&buffered.prefix, body, maxBufferedBytes)
		if errors.Is(err, io.EOF) {
			buffered.finalErr = io.EOF
		}
	}
	_ = body.Close() // The rest of the body is discarded, so the error does not matter.
	result.response.Body = io.NopCloser(buffered)
	return result
}

// closeUnsentBody closes the request body if no attempt took it, as [http.RoundTripper] requires.
func (e *exchange) closeUnsentBody() {
	if !hasBody(e.request) {
		return
	}
	wasClaimed := e.isBodyClaimed.Swap(true)
	if !wasClaimed {
		_ = e.request.Body.Close() // The request has already failed with another error.
	}
}
