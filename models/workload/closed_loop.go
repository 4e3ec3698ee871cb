package workload

import (
	"reflect"
	"time"

	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// closedLoop is a population of users, each of which alternates between thinking and waiting for its request.
type closedLoop struct {
	thinkTime Sampler
	// userIndexes holds the index in Generator.users of every user that the loop has ever had.
	// The first enabledCount are enabled.
	userIndexes  []uint32
	enabledCount int
}

type user struct {
	instanceIndex uint32
	active        bool // thinking, or waiting for an outcome
	enabled       bool // will send another request
	thinkTimer    sim.TimerID
}

// UserBytes returns the memory that a Generator uses for each user, excluding its timer.
func UserBytes() int64 {
	return int64(reflect.TypeFor[user]().Size() + reflect.TypeFor[uint32]().Size())
}

// UserCount returns the number of users that all closed loops have ever had.
func (g *Generator) UserCount() int { return len(g.users) }

// resizeClosedLoop enables or disables the users with the highest indexes. A disabled user stops at once if it is
// thinking, and otherwise when its request ends. A user that becomes active starts at a random point of a think time.
func (g *Generator) resizeClosedLoop(now time.Duration, c *client, userCount int) {
	l := c.closedLoop
	for ; l.enabledCount > userCount; l.enabledCount-- {
		u := &g.users[l.userIndexes[l.enabledCount-1]]
		u.enabled = false
		if u.thinkTimer != 0 {
			u.active = false
			g.events.Queue.Cancel(&u.thinkTimer)
		}
	}
	for ; l.enabledCount < userCount; l.enabledCount++ {
		if l.enabledCount == len(l.userIndexes) {
			instanceIndex := c.firstInstanceIndex + l.enabledCount%c.instanceCount
			l.userIndexes = append(l.userIndexes, uint32(len(g.users)))
			g.users = append(g.users, user{instanceIndex: uint32(instanceIndex)})
		}
		userIndex := l.userIndexes[l.enabledCount]
		u := &g.users[userIndex]
		u.enabled = true
		if !u.active {
			u.active = true
			g.scheduleThinkDone(now+l.thinkTime.sampleResidual(), userIndex)
		}
	}
}

func (g *Generator) scheduleThinkDone(at time.Duration, userIndex uint32) {
	g.users[userIndex].thinkTimer = g.events.schedule(at, g.events.ThinkDoneKind, userIndex)
}

// HandleThinkDone handles an event of [Events.ThinkDoneKind], and returns the instance that starts the user's request.
// When the request ends, call StartThinking, or else SampleThinkTime and ResumeUser.
func (g *Generator) HandleThinkDone(userIndex uint32) (instanceIndex int) {
	u := &g.users[userIndex]
	u.thinkTimer = 0
	return int(u.instanceIndex)
}

// StartThinking schedules the next request of a user whose request has ended, unless the user is disabled.
func (g *Generator) StartThinking(now time.Duration, clientIndex int, userIndex uint32) {
	isResumed := g.ResumeUser(userIndex)
	if isResumed {
		g.scheduleThinkDone(now+g.SampleThinkTime(clientIndex), userIndex)
	}
}

// SampleThinkTime draws a think time of a closed-loop client.
func (g *Generator) SampleThinkTime(clientIndex int) time.Duration {
	return g.clients[clientIndex].closedLoop.thinkTime.Sample()
}

// ResumeUser reports whether a user whose request has ended may send another. If not, it marks the user inactive.
func (g *Generator) ResumeUser(userIndex uint32) bool {
	u := &g.users[userIndex]
	u.active = u.enabled
	return u.active
}

// WakeUsers ends, at now, the think time of the members of group among the enabled users of a closed-loop client.
func (g *Generator) WakeUsers(now time.Duration, clientIndex int, group spec.Group) {
	l := g.clients[clientIndex].closedLoop
	for _, i := range SelectMembers(g.seed, group, "wake", l.enabledCount) {
		userIndex := l.userIndexes[i]
		if u := &g.users[userIndex]; u.thinkTimer != 0 {
			g.events.Queue.Cancel(&u.thinkTimer)
			g.scheduleThinkDone(now, userIndex)
		}
	}
}
