package fit

import (
	"fmt"
	"math"
	"path/filepath"
	"strconv"

	"example.com/qsim/internal/format"
	"example.com/qsim/internal/tomlwriter"
)

// The tables of the fitted experiment.
const (
	serviceName = "api"
	servicePath = "service." + serviceName
	clientPath  = "client.users"
)

// Summary returns two lines: the capacity and its precision, and how well the model matches the data.
func (m *Model) Summary() string { return m.describeCapacity() + "\n" + m.goodness.describe() }

func (m *Model) describeCapacity() string {
	capacity := formatNumber(m.capacity())
	derivation := fmt.Sprintf("%s ÷ %s of work",
		format.Plural(m.workerCount.value, "worker"), format.Seconds(m.work.value.mean, printedDigits))
	switch {
	case m.isCapacityIdentified:
		errorPercent := math.Ceil(max(1, 100*m.relativeError))
		return fmt.Sprintf("Capacity: %s requests per second ± %.0f%% (%s).", capacity, errorPercent, derivation)
	case m.maxSustainedThroughput > 0:
		return fmt.Sprintf("The data does not determine the capacity. Its highest rate is %s requests per second, "+
			"and a capacity of %s is a guess (%s).", formatNumber(m.maxSustainedThroughput), capacity, derivation)
	}
	return fmt.Sprintf("The data does not determine the capacity: %s requests per second is a guess (%s).",
		capacity, derivation)
}

// TOML returns the model as a self-contained experiment file. A comment at the top gives the summary and the warnings,
// and a comment on each fitted value says whether it was measured or guessed.
func (m *Model) TOML() string {
	writer := &tomlwriter.Writer{}
	m.writeHeaderComment(writer)
	writer.WriteEmptyLine()
	writer.WriteSettings(
		tomlwriter.Setting{Key: "title", Value: tomlwriter.FormatString(m.formatTitle())},
		tomlwriter.Setting{Key: "duration", Value: formatSecondsTOML(m.computeRunDuration())})
	writer.WriteTable(clientPath,
		tomlwriter.Setting{Key: "target", Value: tomlwriter.FormatString(serviceName)},
		m.rate.toSetting("rate", tomlwriter.FormatFloat(m.rate.value)),
		m.timeout.toSetting("timeout", formatSecondsTOML(m.timeout.value)))
	writer.WriteTable(servicePath, m.listServiceSettings(m.order)...)
	return writer.String()
}

func (m *Model) writeHeaderComment(writer *tomlwriter.Writer) {
	writer.WriteComment("Fitted by qsim to:")
	for _, source := range m.sources {
		content := source.Format
		if len(source.Requests) > 0 {
			content += ", " + format.Plural(len(source.Requests), "request")
		}
		writer.WritePreformattedComment(fmt.Sprintf("  %s (%s)", format.SanitizeLine(source.Name), content))
	}
	writer.WriteComment("")
	writer.WriteComment(m.describeCapacity())
	writer.WriteComment("")
	writer.WriteComment(m.goodness.describe())
	if len(m.goodness.rows) > 0 {
		writer.WriteComment("Each pair of columns is measured, then simulated with " + m.goodness.workload + ".")
		writer.WritePreformattedComment(m.goodness.formatTable())
	}
	for _, warning := range m.Warnings {
		writer.WriteComment("")
		writer.WriteComment("Warning: " + warning.Error() + ".")
	}
}

func (m *Model) formatTitle() string {
	title := "Fitted to " + format.SanitizeLine(filepath.Base(m.sources[0].Name))
	if otherCount := len(m.sources) - 1; otherCount > 0 {
		title += fmt.Sprintf(" and %d more", otherCount)
	}
	return title
}

// computeRunDuration returns the duration of the experiment. It is 60 timeouts, so that qsim cliff can see a backlog
// outgrow the timeout; at least the time for 10,000 requests, up to an hour; and at least 10 s.
func (m *Model) computeRunDuration() float64 {
	timeForRequests := min(3600, roundUpToPreferredNumber(10_000/m.capacity()))
	return max(60*m.timeout.value, timeForRequests, 10)
}

// listServiceSettings returns the settings of the service, if it serves requests in the given order. The keys for
// orderFIFO are a subset of those for any other order.
func (m *Model) listServiceSettings(order serviceOrder) []tomlwriter.Setting {
	var settings []tomlwriter.Setting
	if order == orderProcessorSharing {
		concurrencyLimit := estimate[int]{
			evidence:     "requests appear to share the cores, and this is the most that were in flight at once",
			howToMeasure: "look up the server's limit on concurrent requests",
		}
		settings = append(settings,
			m.workerCount.toSetting("cores", strconv.Itoa(m.workerCount.value)),
			concurrencyLimit.toSetting("workers", strconv.Itoa(m.peakConcurrency)))
	} else {
		settings = append(settings, m.workerCount.toSetting("workers", strconv.Itoa(m.workerCount.value)))
	}
	settings = append(settings, m.work.toSetting("work", m.work.value.toml))
	if m.roundTrip.value > 0 {
		settings = append(settings, m.roundTrip.toSetting("network", formatSecondsTOML(m.roundTrip.value/2)))
	}
	if m.errorRate != nil {
		settings = append(settings, m.errorRate.toSetting("error_rate", tomlwriter.FormatFloat(m.errorRate.value)))
	}
	if m.quotaRate != nil {
		rate := m.quotaRate.value
		quota := fmt.Sprintf("{ rate = %s, burst = %.0f }", tomlwriter.FormatFloat(rate), math.Ceil(rate/10))
		settings = append(settings, m.quotaRate.toSetting("quota", quota))
	}
	if m.queueLimit != nil {
		limit := m.queueLimit.value
		if order == orderProcessorSharing {
			limit = 0 // Every admitted request has a worker.
		}
		settings = append(settings, m.queueLimit.toSetting("queue.limit", strconv.Itoa(limit)))
	}
	if order == orderLIFO {
		queueOrder := estimate[serviceOrder]{
			evidence:     "later requests overtook earlier ones, and this order matches the data best",
			howToMeasure: "look up the order of the server's queue",
		}
		settings = append(settings, queueOrder.toSetting("queue.order", tomlwriter.FormatString("lifo")))
	}
	return settings
}

// toSetting returns the setting key = valueTOML, with comments that give the provenance of e.
func (e estimate[T]) toSetting(key, valueTOML string) tomlwriter.Setting {
	setting := tomlwriter.Setting{Key: key, Value: valueTOML, Comment: "Measured: " + e.evidence + "."}
	if e.isGuess() {
		setting.Comment = "Guess: " + e.evidence + ". To determine it, " + e.howToMeasure + "."
		setting.InlineComment = "guess"
	}
	return setting
}
