// Command release builds the archives that users download, and their checksums.
//
//	go run ./internal/release [-out DIR] [OS/ARCH...]
//
// Run it from the root of a checkout. The archives are reproducible for a given commit and version of Go.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"example.com/qsim/internal/version"
)

var defaultTargets = []string{
	"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64",
}

func main() {
	log.SetFlags(0)
	outputDirectory := flag.String("out", "dist", "write the archives to this `DIR`")
	flag.Parse()
	targets := defaultTargets
	if flag.NArg() > 0 {
		targets = flag.Args()
	}
	if err := writeRelease(*outputDirectory, targets); err != nil {
		log.Fatal("release: ", err)
	}
}

// writeRelease writes an archive for each OS/ARCH in targets, and the file SHA256SUMS. It prints each archive's path.
func writeRelease(outputDirectory string, targets []string) error {
	if err := os.MkdirAll(outputDirectory, 0o777); err != nil {
		return err
	}
	var checksums []byte
	for _, target := range targets {
		goos, goarch, _ := strings.Cut(target, "/")
		fileName, content, err := buildArchive(platform{goos: goos, goarch: goarch})
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		path := filepath.Join(outputDirectory, fileName)
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(content), fileName)
		fmt.Println(path)
	}
	return os.WriteFile(filepath.Join(outputDirectory, "SHA256SUMS"), checksums, 0o666)
}

// buildArchive returns a zip file for Windows, and a gzipped tar file for any other target.
func buildArchive(target platform) (fileName string, content []byte, err error) {
	entries, err := collectEntries(target)
	if err != nil {
		return "", nil, err
	}
	rootDirectory := strings.Join([]string{"qsim", version.Release, target.goos, target.goarch}, "-")
	extension, writeArchive := ".tar.gz", writeTarGzip
	if target.goos == "windows" {
		extension = ".zip"
		writeArchive = writeZip
	}
	var archive bytes.Buffer
	if err := writeArchive(&archive, rootDirectory, entries); err != nil {
		return "", nil, err
	}
	return rootDirectory + extension, archive.Bytes(), nil
}
