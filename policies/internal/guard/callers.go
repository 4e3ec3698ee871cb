package guard

import (
	"hash/maphash"
	"net"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// maxCallerCount bounds the number of quota buckets of a Server, which evicts that of the least recent caller.
const maxCallerCount = 100_000

var callerHashSeed = maphash.MakeSeed()

// hashCaller returns the [policies.Arrival.Caller] of a name, so that the memory per caller does not depend on
// the length of its name.
func hashCaller(name string) uint32 { return uint32(maphash.String(callerHashSeed, name)) }

// StripPort returns the host of a "host:port" address, or address itself if it has no port.
func StripPort(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return address
}

// callerLRU is the set of the maxCallerCount most recent callers. Adding a known caller allocates nothing.
type callerLRU = simplelru.LRU[uint32, struct{}]

func newCallerLRU(onEvict func(caller uint32)) *callerLRU {
	// NewLRU fails only if the size is not positive.
	callers, _ := simplelru.NewLRU(maxCallerCount, func(caller uint32, _ struct{}) { onEvict(caller) })
	return callers
}
