package measurement

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
)

var errLineTooLong = fmt.Errorf("a line is longer than the limit of %d MiB", maxLineBytes>>20)

// lineLimitReader fails on a line longer than maxLineBytes, so that a file with no line breaks cannot exhaust memory.
type lineLimitReader struct {
	source           io.Reader
	currentLineBytes int
}

func (l *lineLimitReader) Read(buffer []byte) (int, error) {
	byteCount, err := l.source.Read(buffer)
	if lastNewline := bytes.LastIndexByte(buffer[:byteCount], '\n'); lastNewline >= 0 {
		l.currentLineBytes = byteCount - lastNewline
	} else {
		l.currentLineBytes += byteCount
	}
	if l.currentLineBytes > maxLineBytes {
		return 0, errLineTooLong
	}
	return byteCount, err
}

// forEachLine advances p.line and calls visit with each line of content, trimmed of spaces, until visit fails.
func (p *fileParser) forEachLine(content io.Reader, visit func(line []byte) error) error {
	scanner := bufio.NewScanner(content)
	scanner.Buffer(nil, 2*maxLineBytes)
	for scanner.Scan() {
		p.line++
		if err := visit(bytes.TrimSpace(scanner.Bytes())); err != nil {
			return err
		}
	}
	return scanner.Err()
}

func (p *fileParser) newDocumentSizeError() error {
	message := fmt.Sprintf("is larger than the limit of %d MiB for its format", maxDocumentBytes>>20)
	return newDiagnostics(p.source.Name, 0, "", message, "export fewer series, or write one JSON object per line")
}

func (p *fileParser) warnTruncated() {
	p.addWarning("", "is truncated, so its last record was skipped", "let the test finish to include that record")
}
