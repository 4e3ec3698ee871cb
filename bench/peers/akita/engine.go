package main

import (
	"math/rand/v2"

	"github.com/sarchlab/akita/v5/sim/timing"
)

type picoseconds = timing.VTimeInPicoSec

const (
	picosPerSecond = 1e12
	handlerID      = "model"
)

const (
	eventArrival = iota
	eventWorkDone
	eventTimeout
	eventRetry
)

// event implements timing.Event directly, and is reused through freeEvents, to minimize the cost of each event.
type event struct {
	time    picoseconds
	kind    int
	attempt *attempt
}

func (e *event) Time() picoseconds { return e.time }
func (e *event) HandlerID() string { return handlerID }
func (e *event) IsSecondary() bool { return false }

var (
	engine     = timing.NewSerialEngine()
	random     = rand.New(rand.NewPCG(1, 2))
	freeEvents []*event
)

// runModel schedules the first arrival, for arrivalRate per second, and runs until no event is pending.
func runModel(model timing.Handler, arrivalRate float64) {
	engine.RegisterHandler(handlerID, model)
	scheduleEvent(sampleExponential(arrivalRate), eventArrival, nil)
	if err := engine.Run(); err != nil {
		panic(err)
	}
}

func scheduleEvent(time picoseconds, kind int, a *attempt) {
	var e *event
	if freeCount := len(freeEvents); freeCount > 0 {
		e = freeEvents[freeCount-1]
		freeEvents = freeEvents[:freeCount-1]
	} else {
		e = new(event)
	}
	*e = event{time: time, kind: kind, attempt: a}
	engine.Schedule(e)
}

// releaseEvent returns a copy of fired, and adds the original to freeEvents.
func releaseEvent(fired timing.Event) event {
	e := fired.(*event)
	freeEvents = append(freeEvents, e)
	return *e
}

// sampleExponential returns the interval to the next event of a Poisson process with rate events per second.
func sampleExponential(rate float64) picoseconds {
	return picoseconds(picosPerSecond * random.ExpFloat64() / rate)
}
