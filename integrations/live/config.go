// Package live runs an experiment in real time, on HTTP or gRPC servers that listen on loopback.
//
// Each task is a server behind httpguard or grpcguard, and each caller instance is a guarded client. The guards are
// used through their public packages, as in any other program. A handler sleeps for its sampled work and then makes
// its calls. Package driver supplies the simulator's arrivals, random streams and metrics, so the result of a live
// run can be compared cell by cell with that of a simulated one.
//
// Call [Config.ValidatePlan], and then [Config.RunPlan].
package live

import "strings"

// Config selects the protocol and the source of the load.
type Config struct {
	// Protocol is one of [Protocols].
	Protocol Protocol
	// LoadGenerator is one of [LoadGenerators], or nil to send the load with qsim's own clients. It requires HTTP.
	LoadGenerator *LoadGenerator

	network network // nil means loopback
}

// DirectorySuffix returns the suffix that distinguishes the output directory of c from that of the default Config:
// "-grpc", "-vegeta", "-k6", or "" for HTTP with qsim's own clients.
func (c Config) DirectorySuffix() string {
	switch {
	case c.LoadGenerator != nil:
		return "-" + c.LoadGenerator.Name
	case c.Protocol != httpProtocol{}:
		return "-" + strings.ToLower(c.Protocol.String())
	}
	return ""
}
