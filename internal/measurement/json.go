package measurement

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/buger/jsonparser"
)

// jsonParser reads a file of JSON objects from vegeta, k6 or Prometheus.
type jsonParser struct {
	*fileParser
	droppedIterationCount int
}

// readJSON reads text line by line if it has one object per line, which is several times faster than decoding it.
func (p *fileParser) readJSON(text peekedStream) error {
	parser := &jsonParser{fileParser: p}
	read := parser.readDocument
	if isJSONLines(text.head) {
		read = parser.readLines
	}
	err := read(text.content)
	p.clearLine()
	p.warnDroppedIterations(parser.droppedIterationCount)
	return err
}

// isJSONLines reports whether the first line of head is a complete object, or is so long that head may truncate it.
func isJSONLines(head []byte) bool {
	firstLine, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	return firstLine[0] != '[' && (len(firstLine) >= headBytes/2 || json.Valid(firstLine))
}

// readLines reads one object per line. An incomplete object is an error, unless it is the last line of a load test.
func (p *jsonParser) readLines(content io.Reader) error {
	var record jsonRecord
	var incompleteErr error
	err := p.forEachLine(content, func(line []byte) error {
		if len(line) == 0 {
			return nil
		}
		if incompleteErr != nil {
			return incompleteErr
		}
		if p.source.Format == formatK6 && !mentionsK6Metric(line) {
			return nil
		}
		isComplete := record.parse(line, p.options.Match != "")
		if !isComplete {
			incompleteErr = p.newError("is not a complete JSON object", "remove the line")
			return nil
		}
		return p.addRecord(&record, line)
	})
	if err != nil {
		return err
	}
	if incompleteErr != nil && len(p.source.Requests) > 0 {
		p.warnTruncated()
		return nil
	}
	return incompleteErr
}

// mentionsK6Metric is a fast test that excludes most of the lines that k6 writes, without parsing them.
func mentionsK6Metric(line []byte) bool {
	return bytes.Contains(line, []byte(k6DurationMetric)) || bytes.Contains(line, []byte(k6DroppedMetric))
}

// readDocument reads objects that span several lines, or that are the elements of an array.
func (p *jsonParser) readDocument(content io.Reader) error {
	document, err := io.ReadAll(io.LimitReader(content, maxDocumentBytes+1))
	if err != nil {
		return err
	}
	if len(document) > maxDocumentBytes {
		return p.newDocumentSizeError()
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	if bytes.TrimSpace(document)[0] == '[' {
		_, _ = decoder.Token() // This consumes the bracket.
	}
	p.line = 1
	for offset := int64(0); decoder.More(); offset = decoder.InputOffset() {
		var object json.RawMessage
		if err := decoder.Decode(&object); err != nil {
			return err
		}
		p.line += bytes.Count(document[offset:decoder.InputOffset()], []byte("\n"))
		var record jsonRecord
		record.parse(object, p.options.Match != "") // A value that is not an object has no fields, so addRecord fails.
		if err := p.addRecord(&record, object); err != nil {
			return err
		}
	}
	return nil
}

// addRecord identifies the tool that wrote record, which was parsed from object, and stores its content.
func (p *jsonParser) addRecord(record *jsonRecord, object []byte) error {
	isK6Point := string(record.k6Type) == "Point"
	switch {
	case isK6Point && string(record.k6Metric) == k6DurationMetric:
		p.source.Format = formatK6
		p.hasEndTimestamps = true
		return p.addRequestRecord(record, millisecondScale)
	case isK6Point && string(record.k6Metric) == k6DroppedMetric:
		p.droppedIterationCount++
		return nil
	case isK6Point || string(record.k6Type) == "Metric":
		p.source.Format = formatK6
		return nil
	case record.isVegetaResult():
		p.source.Format = formatVegeta
		return p.addRequestRecord(record, nanosecondScale)
	case record.prometheusResult != nil || string(record.status) == "error":
		return p.readPrometheusJSON(object)
	}
	return p.newError("is not a vegeta result, a k6 data point or a Prometheus response",
		"use the output of vegeta attack or k6 run --out, not a summary; or convert it to CSV")
}

// addRequestRecord stores the request in record. The latencyScale converts its latency to seconds.
func (p *jsonParser) addRequestRecord(record *jsonRecord, latencyScale float64) error {
	p.source.HasTimes = true
	p.source.HasLatency = true
	var timestamp time.Time
	if err := timestamp.UnmarshalText(record.timestamp); err != nil {
		return p.newError(fmt.Sprintf("%.40q is not a timestamp", record.timestamp), "write it as 2023-11-14T22:13:20.25Z")
	}
	latency, err := strconv.ParseFloat(string(record.latency), 64)
	if err != nil || math.IsNaN(latency) {
		return p.newError(fmt.Sprintf("%.40q is not a latency", record.latency), "remove the line")
	}
	request := Request{Start: sinceEpoch(timestamp), Latency: secondsToDuration(latency * latencyScale)}
	if record.status != nil {
		request.Outcome = parseK6Outcome(string(record.status), string(record.k6Expected) == "true")
	}
	if p.options.Match == "" {
		return p.addRequest(request)
	}
	url, _ := jsonparser.ParseString(record.url) // A URL with an invalid escape is "", which does not match.
	return p.addRequestIfMatches(request, url)
}
