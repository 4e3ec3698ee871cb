package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
)

// checksumWriter overwrites a file from offset 0, and computes the SHA-256 of the bytes that it writes.
// The rest of the old content stays readable until finish.
type checksumWriter struct {
	file   *os.File
	hash   hash.Hash
	offset int64
}

func newChecksumWriter(file *os.File) *checksumWriter {
	return &checksumWriter{file: file, hash: sha256.New()}
}

func (w *checksumWriter) Write(data []byte) (int, error) {
	byteCount, err := w.file.WriteAt(data, w.offset)
	w.hash.Write(data[:byteCount])
	w.offset += int64(byteCount)
	return byteCount, err
}

// finish truncates the file to the bytes written, syncs it to disk, and returns its checksum in hexadecimal.
func (w *checksumWriter) finish() (checksum string, err error) {
	if err := w.file.Truncate(w.offset); err != nil {
		return "", err
	}
	return hex.EncodeToString(w.hash.Sum(nil)), w.file.Sync()
}

// computeChecksum returns the SHA-256 of the file at path, in hexadecimal.
func computeChecksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	return hex.EncodeToString(digest.Sum(nil)), errors.Join(err, file.Close())
}
