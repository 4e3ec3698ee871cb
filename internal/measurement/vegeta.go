package measurement

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"regexp"
	"time"
)

// vegetaResult is the subset of the fields of vegeta's Result that is read. Gob matches them by name.
type vegetaResult struct {
	Code      uint16
	Timestamp time.Time
	Latency   time.Duration
	URL       string
}

// isVegetaGob reports whether head is the start of vegeta's binary output. A gob stream starts with the name of its
// type and the names of the fields, each prefixed by its length.
func isVegetaGob(head []byte) bool {
	typeDefinition := head[:min(len(head), 256)]
	return bytes.Contains(typeDefinition, []byte("\x06Result")) && bytes.Contains(typeDefinition, []byte("\x07Latency"))
}

func (p *fileParser) readVegetaGob(content io.Reader) error {
	p.source.Format = formatVegeta
	p.source.HasTimes = true
	p.source.HasLatency = true
	decoder := gob.NewDecoder(content)
	for {
		var result vegetaResult
		err := decoder.Decode(&result)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			p.warnTruncated()
			return nil
		case err != nil:
			return p.newError(err.Error(), "pass the output of each vegeta attack as a separate, unmodified file")
		}
		request := Request{
			Start:   sinceEpoch(result.Timestamp),
			Latency: result.Latency,
			Outcome: classifyStatus(int(result.Code)),
		}
		if err := p.addRequestIfMatches(request, result.URL); err != nil {
			return err
		}
	}
}

// vegetaHeader names the columns of vegeta's CSV, which has no header.
var vegetaHeader = csvRow{
	"timestamp_ns", "code", "latency_ns", "bytes_out", "bytes_in", "message", "body", "attack", "seq",
	"method", "url", "headers",
}

// minVegetaColumnCount is the number of columns that older versions of vegeta write. Their last is seq.
const minVegetaColumnCount = 9

// vegetaTimestampPattern matches a Unix time in nanoseconds, as vegeta writes it or as a spreadsheet reformats it.
var vegetaTimestampPattern = regexp.MustCompile(`^(\d([.,\pZ]?\d{3}){6}([.,]0+)?|\d[.,]\d+[eE]\+?18)$`)

func isVegetaRow(row csvRow) bool {
	if len(row) < minVegetaColumnCount || !vegetaTimestampPattern.MatchString(row[0]) {
		return false
	}
	_, hasStatus := parseOutcome(row[1])
	return hasStatus
}
