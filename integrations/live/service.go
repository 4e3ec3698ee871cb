package live

import (
	"net/http"
	"sync"

	"google.golang.org/grpc"

	"example.com/qsim/models/spec"
	"example.com/qsim/policies/httpguard"
)

// service is the tasks of one service, and the state that they share.
type service struct {
	run   *replication
	index int // in run.services
	tasks []*task
	// callersByEndpoint has the caller of each call of an endpoint, in the order of the endpoint's Calls.
	callersByEndpoint map[int][]*caller
	sleeper           compensatedSleeper
}

// task is one server, with its own guard and port.
type task struct {
	run     *replication
	service *service
	index   int // in service.tasks
	address string
	guard   serverGuard

	// All callers share one connection pool to the task. Only that of the run's protocol is set.
	httpTransport *http.Transport
	grpcConn      *grpc.ClientConn

	mutex              sync.Mutex
	claimedExpiryCount uint64
}

// startService starts a server for each task of the service at index.
func (r *replication) startService(index int) error {
	s := &service{run: r, index: index, callersByEndpoint: map[int][]*caller{}}
	r.services = append(r.services, s)
	r.monitor.sleepers = append(r.monitor.sleepers, &s.sleeper)
	for taskIndex := range s.currentSpec().Tasks {
		listener, err := r.config.network.listen()
		if err != nil {
			return err
		}
		t := &task{run: r, service: s, index: taskIndex, address: listener.Addr().String()}
		if err := r.config.Protocol.startServer(t, listener); err != nil {
			return err
		}
		s.tasks = append(s.tasks, t)
	}
	return nil
}

// currentSpec returns the settings of s in the current phase.
func (s *service) currentSpec() *spec.Service { return s.run.phase.Load().Services[s.index] }

func (s *service) buildSettings() httpguard.ServerSettings {
	serviceSpec := s.currentSpec()
	return httpguard.ServerSettings{
		ServerConfig: serviceSpec.Config(),
		RetryAfter:   serviceSpec.RetryAfter,
		Random:       s.run.driver.ServiceRandom(s.index),
	}
}

// configureGuards applies the settings of the current phase to every task.
func (s *service) configureGuards() error {
	settings := s.buildSettings()
	for _, t := range s.tasks {
		if err := t.guard.Configure(settings); err != nil {
			return err
		}
	}
	return nil
}

// claimExpiry reports whether to count an attempt that got no worker as expired, rather than as rejected.
// Both have the same status, so it returns true once for each expiry in the guard's snapshot.
func (t *task) claimExpiry() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.guard.Snapshot().Expired == t.claimedExpiryCount {
		return false
	}
	t.claimedExpiryCount++
	return true
}
