package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"time"
)

// modificationTime is fixed to make the archives reproducible. Zip cannot represent a time before 1980.
var modificationTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// archiveEntry is a regular file. Its name is a slash-separated path below the root directory of the archive.
type archiveEntry struct {
	name    string
	content []byte
	mode    fs.FileMode
}

func writeTarGzip(output io.Writer, rootDirectory string, entries []archiveEntry) error {
	compressor := gzip.NewWriter(output)
	archive := tar.NewWriter(compressor)
	for _, entry := range entries {
		header := &tar.Header{
			Name:    path.Join(rootDirectory, entry.name),
			Size:    int64(len(entry.content)),
			Mode:    int64(entry.mode),
			ModTime: modificationTime,
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(entry.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressor.Close())
}

func writeZip(output io.Writer, rootDirectory string, entries []archiveEntry) error {
	archive := zip.NewWriter(output)
	for _, entry := range entries {
		header := &zip.FileHeader{
			Name:     path.Join(rootDirectory, entry.name),
			Method:   zip.Deflate,
			Modified: modificationTime,
		}
		header.SetMode(entry.mode)
		entryWriter, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entryWriter.Write(entry.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
