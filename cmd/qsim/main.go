// Command qsim simulates services under overload.
package main

import "example.com/qsim/cmd/qsim/cli"

func main() { cli.Main(nil) }
