package measurement

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// addMetric stores m without its NaN and infinite values, unless Options.Match excludes it or no value remains.
func (p *fileParser) addMetric(m *metric) {
	if len(m.labels) > 0 && !p.options.matches(m.labels.String()) {
		p.unmatchedCount++
		return
	}
	m.fileName = p.source.Name
	isNotFinite := func(sample point) bool { return math.IsNaN(sample.value) || math.IsInf(sample.value, 0) }
	m.points = slices.DeleteFunc(m.points, isNotFinite)
	if len(m.points) > 0 {
		p.reader.metrics = append(p.reader.metrics, m)
	}
}

// readPrometheusText reads one or more concatenated scrapes in the text exposition format.
func (p *fileParser) readPrometheusText(content io.Reader) error {
	p.source.Format = formatPrometheus
	text, err := p.stripPrometheusComments(content)
	if err != nil {
		return err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(text)
	if parseErr, ok := errors.AsType[expfmt.ParseError](err); ok {
		p.line = parseErr.Line
		return p.newError(escapeText(parseErr.Msg), `write each line as name{label="text"} 1.5`)
	}
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(families)) {
		occurrenceCounts := map[model.Fingerprint]int{}
		for _, sample := range families[name].GetMetric() {
			m := &metric{labels: model.Metric{model.MetricNameLabel: model.LabelValue(name)}}
			for _, label := range sample.GetLabel() {
				m.labels[model.LabelName(label.GetName())] = model.LabelValue(label.GetValue())
			}
			timestamp := roundToMillisecond(float64(sample.GetTimestampMs()) / 1000)
			if sample.TimestampMs == nil {
				// Only the order is known, so use a second per file and a nanosecond per occurrence in the file.
				m.lacksTimestamps = true
				fingerprint := m.labels.Fingerprint()
				occurrenceCounts[fingerprint]++
				fileNumber := len(p.reader.data.Sources) + 1
				timestamp = time.Duration(fileNumber)*time.Second + time.Duration(occurrenceCounts[fingerprint])
			}
			m.points = []point{{time: timestamp, value: sample.GetUntyped().GetValue()}}
			p.addMetric(m)
		}
	}
	return nil
}

// stripPrometheusComments returns content without its comments and exemplars, and with the same line numbers.
// Without TYPE comments each line is an untyped sample, so the parser accepts a series that occurs in several scrapes.
func (p *fileParser) stripPrometheusComments(content io.Reader) (*bytes.Buffer, error) {
	var text bytes.Buffer
	err := p.forEachLine(content, func(line []byte) error {
		if !bytes.HasPrefix(line, []byte("#")) {
			sample, _, _ := bytes.Cut(line, []byte(" # {"))
			text.Write(sample)
		}
		text.WriteByte('\n')
		if text.Len() > maxDocumentBytes {
			return p.newDocumentSizeError()
		}
		return nil
	})
	return &text, err
}

// prometheusResponse is a response from /api/v1/query_range or /api/v1/query.
type prometheusResponse struct {
	Status, Error string
	Data          struct {
		Result []struct {
			Metric model.Metric
			Values []prometheusPair // from a range query
			Value  *prometheusPair  // from an instant query
		}
	}
}

// prometheusPair is a Unix time in seconds and a value. Either may be quoted.
type prometheusPair [2]json.RawMessage

func (p *fileParser) readPrometheusJSON(object []byte) error {
	p.source.Format = formatPrometheus
	p.source.HasTimes = true
	var response prometheusResponse
	if err := json.Unmarshal(object, &response); err != nil {
		return p.newError("is not a list of series", "use the response from /api/v1/query_range")
	}
	if response.Status == "error" {
		return p.newError(fmt.Sprintf("Prometheus returned the error %.200q", response.Error), "correct the query")
	}
	for _, result := range response.Data.Result {
		pairs := result.Values
		if result.Value != nil {
			pairs = append(pairs, *result.Value)
		}
		m := &metric{labels: result.Metric}
		for _, pair := range pairs {
			parsed, ok := pair.parse()
			if !ok {
				return p.newError(fmt.Sprintf("%.40q is not a Unix time in seconds and a number", pair),
					"use the unmodified response from Prometheus")
			}
			m.points = append(m.points, parsed)
		}
		p.addMetric(m)
	}
	return nil
}

func (p prometheusPair) parse() (parsed point, ok bool) {
	seconds, timeErr := strconv.ParseFloat(string(bytes.Trim(p[0], `"`)), 64)
	value, valueErr := strconv.ParseFloat(string(bytes.Trim(p[1], `"`)), 64)
	if timeErr != nil || valueErr != nil || math.IsNaN(seconds) || seconds > maxAbsoluteTime.Seconds() {
		return point{}, false
	}
	return point{time: roundToMillisecond(seconds), value: value}, true
}

// roundToMillisecond converts seconds to the resolution of Prometheus's timestamps.
func roundToMillisecond(seconds float64) time.Duration {
	return secondsToDuration(seconds).Round(time.Millisecond)
}
