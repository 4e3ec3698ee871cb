package live

import (
	"context"
	"net"
)

// network connects clients to servers. Tests substitute one in memory, which works with a fake clock.
type network interface {
	listen() (net.Listener, error)
	// dial connects to the address of a listener that listen returned.
	dial(ctx context.Context, address string) (net.Conn, error)
}

// loopbackNetwork is TCP on 127.0.0.1, with ports that the operating system assigns.
type loopbackNetwork struct{}

func (loopbackNetwork) listen() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") }

func (loopbackNetwork) dial(ctx context.Context, address string) (net.Conn, error) {
	var dialer net.Dialer
	return dialer.DialContext(ctx, "tcp", address)
}
