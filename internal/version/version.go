// Package version identifies this release of qsim, and this build of it.
package version

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

// Release is the version number of qsim. One experiment file and one Release always give the same tables.
const Release = "0.1.0"

// BinaryID distinguishes this executable from any other, even one of the same Release.
func BinaryID() string { return cachedBinaryID() }

var cachedBinaryID = sync.OnceValue(hashExecutable)

// hashExecutable reads only the first 64 KiB, because they contain Go's build ID, which is a hash of the rest.
func hashExecutable() string {
	path, _ := os.Executable() // On an error, path is empty and Open fails.
	file, err := os.Open(path)
	if err != nil {
		return rand.Text() // An executable that cannot be identified must match no other.
	}
	defer func() { _ = file.Close() }() // The file is read-only.
	hash := sha256.New()
	_, _ = io.CopyN(hash, file, 64<<10)
	size, _ := file.Seek(0, io.SeekEnd)
	return fmt.Sprintf("%x-%d", hash.Sum(nil)[:8], size)
}

// SourceID is equal for executables that were built separately from one commit, for one architecture.
// It is BinaryID if the build has no version or has uncommitted changes.
func SourceID() string {
	info, ok := debug.ReadBuildInfo()
	if ok && strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty") {
		return info.Main.Version + " " + runtime.GOARCH
	}
	return BinaryID()
}
