package grpcguard

import (
	"context"
	"testing"
	"time"

	"github.com/failsafe-go/failsafe-go/bulkhead"
	"github.com/failsafe-go/failsafe-go/failsafegrpc"
	"google.golang.org/grpc"

	"example.com/qsim/policies"
)

// BenchmarkAdmit measures one call with a deadline through the interceptor to an empty handler,
// and the same with failsafe-go.
func BenchmarkAdmit(b *testing.B) {
	const workers = 1000
	ctx, cancel := context.WithTimeout(b.Context(), time.Hour)
	defer cancel()
	info := &grpc.UnaryServerInfo{}
	handler := func(context.Context, any) (any, error) { return nil, nil }
	settings := ServerSettings{Workers: workers, Queue: policies.QueueConfig{Limit: new(workers), DropExpired: true}}
	failsafeBulkhead := bulkhead.NewBuilder[any](workers).WithMaxWaitTime(time.Second).Build()
	for _, c := range []struct {
		name      string
		intercept grpc.UnaryServerInterceptor
	}{
		{"grpcguard", NewServer(settings).Unary},
		{"failsafe", failsafegrpc.NewUnaryServerInterceptor(failsafeBulkhead)},
	} {
		makeCalls := func(b *testing.B, shouldContinue func() bool) {
			for shouldContinue() {
				if _, err := c.intercept(ctx, nil, info, handler); err != nil {
					b.Error(err)
				}
			}
		}
		b.Run(c.name+"/alone", func(b *testing.B) { makeCalls(b, b.Loop) })
		b.Run(c.name+"/contended", func(b *testing.B) {
			b.SetParallelism(8)
			b.RunParallel(func(pb *testing.PB) { makeCalls(b, pb.Next) })
		})
	}
}
