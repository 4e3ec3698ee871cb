package measurement

import (
	"bytes"
	"compress/gzip"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// headBytes is the length of the prefix from which a file's format and number notation are detected.
const headBytes = 256 << 10

const (
	gzipMagic = "\x1f\x8b"
	zipMagic  = "PK\x03\x04"
)

var (
	jsonStartPattern      = regexp.MustCompile(`^\s*(\[\s*)?\{\s*("|\})`)
	prometheusLinePattern = regexp.MustCompile(
		`(?m)^(# (TYPE|HELP) [\w:]+ |[\w:]+\{[\w.]+=".*\}[ \t]+\S+([ \t]+\d+)?\s*$)`)
)

// peekedStream is a stream whose first headBytes are available in advance.
type peekedStream struct {
	head []byte
	// content yields the whole stream, including head.
	content io.Reader
}

func peekStream(content io.Reader) (peekedStream, error) {
	head, err := io.ReadAll(io.LimitReader(content, headBytes))
	return peekedStream{head: head, content: io.MultiReader(bytes.NewReader(head), content)}, err
}

// readAnyFormat detects the compression, encoding and format of content, and reads it.
func (p *fileParser) readAnyFormat(content io.Reader) error {
	stream, err := decompress(content)
	if err != nil {
		return err
	}
	if isVegetaGob(stream.head) {
		return p.readVegetaGob(stream.content)
	}
	text, err := decodeText(stream.content)
	if err != nil {
		return err
	}
	switch {
	case bytes.HasPrefix(text.head, []byte(zipMagic)):
		return p.newError("is a spreadsheet workbook or a zip archive", "save it as CSV, or extract it")
	case bytes.IndexByte(text.head, 0) >= 0:
		return p.newError("is binary, or is UTF-16 with no byte-order mark",
			"use the output of vegeta, k6 or Prometheus, or a CSV in UTF-8")
	case jsonStartPattern.Match(text.head):
		return p.readJSON(text)
	case prometheusLinePattern.Match(text.head):
		return p.readPrometheusText(text.content)
	}
	return p.readCSV(text)
}

// decompress returns content, decompressed if it is gzipped.
func decompress(content io.Reader) (peekedStream, error) {
	stream, err := peekStream(content)
	if err != nil || !bytes.HasPrefix(stream.head, []byte(gzipMagic)) {
		return stream, err
	}
	decompressed, err := gzip.NewReader(stream.content)
	if err != nil {
		return peekedStream{}, err
	}
	return peekStream(decompressed)
}

// decodeText converts content to UTF-8 if it has a byte-order mark, converts CR line endings to LF, and limits
// the length of a line.
func decodeText(content io.Reader) (peekedStream, error) {
	text, err := peekStream(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return peekedStream{}, err
	}
	// Excel's "CSV (Macintosh)" format ends each line with CR alone.
	if bytes.Count(text.head, []byte("\r")) > 2*bytes.Count(text.head, []byte("\n")) {
		text.head = bytes.Map(replaceCRWithLF, text.head)
		text.content = transform.NewReader(text.content, runes.Map(replaceCRWithLF))
	}
	text.content = &lineLimitReader{source: text.content}
	return text, nil
}

func replaceCRWithLF(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}
