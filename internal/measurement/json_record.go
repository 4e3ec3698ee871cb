package measurement

import (
	"bytes"
	"errors"

	"github.com/buger/jsonparser"
)

// jsonRecord holds the relevant fields of one JSON object from vegeta, k6 or Prometheus. Each slice aliases the
// object's text, and is nil if the field is absent.
type jsonRecord struct {
	timestamp, latency, status, url []byte
	k6Type, k6Metric, k6Expected    []byte
	prometheusResult                []byte
	hasVegetaField                  bool
	// needsURL is true if parsing must continue until url is found.
	needsURL bool
}

// errStopParsing ends the iteration over an object once the required fields are known.
var errStopParsing = errors.New("all required fields were parsed")

// parse replaces r with the fields of object, and reports whether object is complete.
func (r *jsonRecord) parse(object []byte, needsURL bool) bool {
	*r = jsonRecord{needsURL: needsURL}
	err := jsonparser.ObjectEach(object, r.setField)
	return err == nil || errors.Is(err, errStopParsing) && bytes.HasSuffix(object, []byte("}"))
}

func (r *jsonRecord) isVegetaResult() bool {
	return r.hasVegetaField && r.timestamp != nil && r.latency != nil && r.status != nil
}

// setField stores a top-level field.
func (r *jsonRecord) setField(key, value []byte, valueType jsonparser.ValueType, _ int) error {
	switch string(key) {
	case "type":
		r.k6Type = value
	case "metric":
		r.k6Metric = value
	case "timestamp":
		r.timestamp = value
	case "latency":
		r.latency = value
	case "code", "status":
		r.status = value
	case "url":
		r.url = value
	case "attack", "bytes_in", "bytes_out":
		r.hasVegetaField = true
	case "data":
		if valueType == jsonparser.Object {
			return jsonparser.ObjectEach(value, r.setDataField)
		}
	}
	if r.isVegetaResult() && (r.url != nil || !r.needsURL) {
		return errStopParsing // Skip the response body and headers, which are most of the line.
	}
	return nil
}

// setDataField stores a field of the "data" object of k6 or Prometheus.
func (r *jsonRecord) setDataField(key, value []byte, valueType jsonparser.ValueType, _ int) error {
	switch string(key) {
	case "time":
		r.timestamp = value
	case "value":
		r.latency = value
	case "result":
		r.prometheusResult = value
	case "tags":
		if valueType == jsonparser.Object {
			return jsonparser.ObjectEach(value, r.setTag)
		}
	}
	return nil
}

// setTag stores a field of the "tags" object of k6.
func (r *jsonRecord) setTag(key, value []byte, _ jsonparser.ValueType, _ int) error {
	switch string(key) {
	case "status":
		r.status = value
	case "expected_response":
		r.k6Expected = value
	case "name":
		r.url = value
	}
	return nil
}
