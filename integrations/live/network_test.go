package live

import (
	"context"
	"net"
	"sync"
	"time"
)

// inMemoryNetwork connects clients and servers with pipes, which a fake clock can block on. It opens no port.
type inMemoryNetwork struct {
	// dialDelay is the time that each dial takes. It then fails with dialErr, unless that is nil.
	dialDelay time.Duration
	dialErr   error

	nextPort  int
	listeners sync.Map // of *pipeListener, by address
}

func (n *inMemoryNetwork) listen() (net.Listener, error) {
	listener := &pipeListener{
		address: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: n.nextPort},
		conns:   make(chan net.Conn),
		closed:  newLatch(),
	}
	n.nextPort++
	n.listeners.Store(listener.address.String(), listener)
	return listener, nil
}

func (n *inMemoryNetwork) dial(_ context.Context, address string) (net.Conn, error) {
	time.Sleep(n.dialDelay)
	if n.dialErr != nil {
		return nil, n.dialErr
	}
	value, _ := n.listeners.Load(address)
	listener := value.(*pipeListener)
	clientConn, serverConn := net.Pipe()
	select {
	case listener.conns <- serverConn:
		return clientConn, nil
	case <-listener.closed.fired:
		return nil, net.ErrClosed
	}
}

type pipeListener struct {
	address net.Addr
	conns   chan net.Conn
	closed  latch
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed.fired:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Addr() net.Addr { return l.address }

func (l *pipeListener) Close() error {
	l.closed.fire()
	return nil
}
