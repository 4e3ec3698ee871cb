// Command bench measures the time and memory of the qsim executable. Run it in this directory. Its arguments name
// the tables to print: peers (the default), features, scale or commands.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
)

// harness is a temporary directory and the qsim executable that is built in it.
type harness struct{ tempDirectory, qsimPath string }

func main() {
	tempDirectory, err := os.MkdirTemp("", "qsim-bench-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(tempDirectory) }()
	h := &harness{tempDirectory: tempDirectory, qsimPath: filepath.Join(tempDirectory, "qsim")}
	mustMeasureCommand("go", "build", "-C", "..", "-o", h.qsimPath, "./cmd/qsim")

	tablePrinters := map[string]func(){
		"peers":    h.printPeersTable,
		"features": h.printFeaturesTable,
		"scale":    h.printScaleTable,
		"commands": h.printCommandsTable,
	}
	tableNames := os.Args[1:]
	if len(tableNames) == 0 {
		tableNames = []string{"peers"}
	}
	for _, name := range tableNames {
		printTable, ok := tablePrinters[name]
		if !ok {
			log.Printf("unknown table %q; use peers, features, scale or commands", name)
			continue
		}
		printTable()
		fmt.Println()
	}
}
