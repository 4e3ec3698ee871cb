package main

import (
	"errors"
	"log"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// measurement is the resource usage and the combined output of one process.
type measurement struct {
	cpuTime, wallTime time.Duration
	peakMemoryMB      float64
	output            string
}

// measureBestOf runs each command up to roundCount times, and returns its minimum CPU time and wall time.
// It interleaves the commands, so that transient load on the host affects them all.
func measureBestOf(roundCount int, commands ...[]string) []measurement {
	// A slower command runs only twice, because noise matters less to it and each round costs more.
	const maxRepeatedCPUTime = 3 * time.Second
	best := make([]measurement, len(commands))
	for round := range roundCount {
		for i, command := range commands {
			if round > 1 && best[i].cpuTime > maxRepeatedCPUTime {
				continue
			}
			current := mustMeasureCommand(command...)
			if round > 0 {
				current.cpuTime = min(current.cpuTime, best[i].cpuTime)
				current.wallTime = min(current.wallTime, best[i].wallTime)
			}
			best[i] = current
		}
	}
	return best
}

// mustMeasureCommand panics if the command fails. Exit status 1 from qsim cliff reports a cliff, not a failure.
func mustMeasureCommand(args ...string) measurement {
	result, err := measureCommand(args...)
	exitErr, hasExited := errors.AsType[*exec.ExitError](err)
	foundCliff := hasExited && exitErr.ExitCode() == 1 && args[1] == "cliff"
	if err != nil && !foundCliff {
		log.Panicf("%v: %v\n%s", args, err, result.output)
	}
	return result
}

// measureCommand runs the program args[0] with the remaining args, and waits for it to exit.
func measureCommand(args ...string) (measurement, error) {
	command := exec.Command(args[0], args[1:]...)
	startTime := time.Now()
	output, err := command.CombinedOutput()
	result := measurement{wallTime: time.Since(startTime), output: string(output)}
	if state := command.ProcessState; state != nil {
		result.cpuTime = state.UserTime() + state.SystemTime()
		result.peakMemoryMB = float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1e3
	}
	if runtime.GOOS == "darwin" { // Maxrss is in bytes on macOS, and in kilobytes on Linux.
		result.peakMemoryMB /= 1e3
	}
	return result, err
}
