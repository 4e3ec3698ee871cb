// Command myqsim is qsim with the wait_limit policy.
package main

import (
	"example.com/qsim/cmd/qsim/cli"

	"example.org/custom-policy/waitlimit"
)

func main() { cli.Main(waitlimit.NewRegistry()) }
