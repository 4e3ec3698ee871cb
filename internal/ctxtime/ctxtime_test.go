package ctxtime_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/internal/ctxtime"
)

func TestSleepEndsAtDurationOrCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		startTime := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()

		assert.True(t, ctxtime.Sleep(ctx, time.Second))
		assert.Equal(t, time.Second, time.Since(startTime))
		assert.False(t, ctxtime.Sleep(ctx, time.Hour))
		assert.Equal(t, 3*time.Second, time.Since(startTime))
		assert.False(t, ctxtime.Sleep(ctx, 0))
	})
}

func TestWithoutDeadlineHidesDeadlineButKeepsCancellation(t *testing.T) {
	parent, cancel := context.WithTimeout(t.Context(), time.Hour)
	ctx := ctxtime.WithoutDeadline(parent)
	_, hasDeadline := ctx.Deadline()
	assert.False(t, hasDeadline)
	cancel()
	assert.ErrorIs(t, ctx.Err(), context.Canceled)
}
