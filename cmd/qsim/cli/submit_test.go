package cli_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// slurmConfigFormat takes the host name, the cluster's directory, and the ports of slurmctld and slurmd.
const slurmConfigFormat = `ClusterName=qsim
SlurmctldHost=%[1]s(127.0.0.1)
SlurmctldPort=%[3]d
SlurmdPort=%[4]d
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=%[2]s/munge.sock
StateSaveLocation=%[2]s/state
SlurmdSpoolDir=%[2]s/spool
SlurmctldPidFile=%[2]s/slurmctld.pid
SlurmdPidFile=%[2]s/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=%[1]s NodeAddr=127.0.0.1 CPUs=2
PartitionName=p Nodes=ALL Default=YES State=UP
`

// interruptedQsimScript wraps qsim. It interrupts the first execution of array task 1 with a file size limit, and
// requeues that task.
const interruptedQsimScript = `#!/bin/sh
if [ "${SLURM_ARRAY_TASK_ID:-}" = 1 ] && [ -z "${SLURM_RESTART_COUNT:-}" ]; then
  (ulimit -f 300; qsim "$@")
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_1"
  exec sleep 60
fi
exec qsim "$@"
`

func TestSubmitSlurmResumesRequeuedShardAndMatchesUnshardedRun(t *testing.T) {
	directory := startSlurmCluster(t)
	runCommand := func(args ...string) string {
		command := exec.Command(args[0], args[1:]...)
		command.Dir = directory
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	require.NoError(t, os.WriteFile(filepath.Join(directory, "interrupted"), []byte(interruptedQsimScript), 0o700))
	sweepArgs := []string{"retry-storm", "--set", "load=0.01", "--set", "check=false", "--formats", "csv"}
	runCommand(append([]string{"qsim", "run", "--out", "unsharded"}, sweepArgs...)...)
	submitArgs := []string{"qsim", "submit", "slurm", "--out", "50% of it", "--shards", "2", "--program", "./interrupted"}
	submitOutput := runCommand(slices.Concat(submitArgs, sweepArgs, []string{"--", "--time=2"})...)

	deadline := time.Now().Add(2 * time.Minute)
	for {
		queue := runCommand("squeue", "--noheader", "--format=%i %r")
		if queue == "" {
			break
		}
		require.True(t, time.Now().Before(deadline), "%s%s", submitOutput, queue)
		if strings.Contains(queue, "1_1 BeginTime") {
			// Slurm delays a requeued task by two minutes. Start it earlier, but not within the second in which its
			// first execution ended, or Slurm kills it.
			time.Sleep(2 * time.Second)
			runCommand("scontrol", "update", "JobId=1_1", "StartTime=now")
		}
		time.Sleep(500 * time.Millisecond)
	}
	assert.Regexp(t, `Resuming after [1-9] of`, runCommand("cat", "50% of it/slurm/shard-1.log"))
	runCommand("diff", "--exclude=slurm", "unsharded", "50% of it")
}

// startSlurmCluster starts a single-node cluster on loopback for the duration of t, and returns its directory.
// It skips t if the cluster cannot run on this host.
func startSlurmCluster(t *testing.T) (directory string) {
	for _, program := range []string{"munged", "slurmctld", "slurmd", "sbatch"} {
		if _, err := exec.LookPath(program); err != nil || os.Geteuid() != 0 {
			t.Skip("requires Slurm, munge and root privileges")
		}
	}
	directory = t.TempDir()
	// munged requires every directory above its socket to be world-searchable.
	require.NoError(t, errors.Join(os.Chmod(directory, 0o755), os.Chmod(filepath.Dir(directory), 0o755)))
	hostname, err := os.Hostname()
	require.NoError(t, err)
	shortHostname, _, _ := strings.Cut(hostname, ".")
	slurmConfig := fmt.Appendf(nil, slurmConfigFormat, shortHostname, directory, findFreePort(t), findFreePort(t))
	require.NoError(t, os.WriteFile(directory+"/slurm.conf", slurmConfig, 0o600))
	require.NoError(t, os.Mkdir(directory+"/state", 0o700))
	require.NoError(t, os.Mkdir(directory+"/spool", 0o700))
	t.Setenv("SLURM_CONF", directory+"/slurm.conf")
	require.NoError(t, exec.Command("mungekey", "--create", "--keyfile="+directory+"/munge.key").Run())

	startDaemon := func(program string, args ...string) {
		daemon := exec.Command(program, args...)
		daemon.Dir = directory
		require.NoError(t, daemon.Start())
		t.Cleanup(func() {
			assert.NoError(t, daemon.Process.Signal(syscall.SIGTERM))
			_ = daemon.Wait() // The exit status after SIGTERM is irrelevant.
		})
	}
	startDaemon("munged", "--foreground", "--key-file="+directory+"/munge.key", "--socket="+directory+"/munge.sock",
		"--pid-file="+directory+"/munge.pid", "--seed-file="+directory+"/munge.seed")
	require.Eventually(t, func() bool {
		_, err := os.Stat(directory + "/munge.sock")
		return err == nil
	}, time.Minute, 50*time.Millisecond)
	startDaemon("slurmctld", "-D")
	startDaemon("slurmd", "-D")
	require.Eventually(t, func() bool {
		nodeState, _ := exec.Command("sinfo", "--noheader", "--format=%t").Output() // It fails until slurmctld is up.
		return string(nodeState) == "idle\n"
	}, time.Minute, 200*time.Millisecond)
	return directory
}

func findFreePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}
