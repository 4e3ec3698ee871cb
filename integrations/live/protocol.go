package live

import (
	"context"
	"fmt"
	"net"
	"strconv"

	"example.com/qsim/policies/httpguard"
)

// Protocol is the wire protocol between the clients and the servers of a run. String returns its display name.
type Protocol interface {
	fmt.Stringer
	// startServer serves t on listener. It sets t.guard and the connection to t, and registers their cleanup.
	startServer(t *task, listener net.Listener) error
	newClient(settings httpguard.ClientSettings) guardedClient
}

// Protocols maps the values of --protocol to their protocols.
var Protocols = map[string]Protocol{"http": httpProtocol{}, "grpc": grpcProtocol{}}

// serverGuard is the Server of httpguard or of grpcguard. The two packages have identical settings, snapshots and
// classifications, so the code that serves both protocols names those of httpguard.
type serverGuard interface {
	Configure(httpguard.ServerSettings) error
	Snapshot() httpguard.ServerSnapshot
}

// guardedClient sends the requests of one caller instance through a client guard.
type guardedClient interface {
	Configure(httpguard.ClientSettings) error
	Snapshot() httpguard.ClientSnapshot
	// send returns when the guard has made the last attempt of r.
	send(ctx context.Context, r *request) response
}

// response is the protocol-independent result of a handler or of a request.
type response struct {
	httpguard.Classification
	isDegraded bool
}

// These headers replace the credentials and the URL of a production request.
const (
	callerIndexHeader = "caller"
	requestIDHeader   = "request"
)

// attemptOrigin is the parsed values of callerIndexHeader and requestIDHeader.
type attemptOrigin struct {
	callerIndex, requestID uint64
}

// parseAttemptOrigin treats a missing or malformed value as 0. A load generator sends neither header,
// so it is caller 0, and its request ID is never that of an open request.
func parseAttemptOrigin(callerIndex, requestID string) (origin attemptOrigin) {
	origin.callerIndex, _ = strconv.ParseUint(callerIndex, 10, 64)
	origin.requestID, _ = strconv.ParseUint(requestID, 10, 64)
	return origin
}
