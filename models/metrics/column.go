package metrics

// Column identifies one measurement in a Row. To add one, append a constant and an entry of columnTable, set its cell
// in a flushToRow method, and define it in the manual.
type Column uint8

// The columns, in the order of the tables. The manual defines each one.
const (
	Requests Column = iota
	Succeeded
	Degraded
	TimedOut
	Rejected
	Errored
	Throttled
	Unfinished
	Offered
	AttemptRate
	Goodput
	SuccessRatio
	SLORatio
	Amplification
	LatencyMean
	LatencyP50
	LatencyP90
	LatencyP99
	LatencyP999
	ElapsedMean
	ElapsedP99
	Throughput
	Expired
	Crashes
	Utilization
	CPUUtilization
	HitRatio
	QueueDelay
	WastedRatio
	QueueMean
	WaitMean
	WaitP99
	TasksUp
	RetryRate
	HedgeRate
	UsefulRatio
	AbandonedRatio
	FailedRatio
	RejectingRatio
	BlockedRatio
	ColdRatio
	DownRatio
	// ColumnCount is the number of columns.
	ColumnCount
)

// Unit is the unit of a Column's values.
type Unit uint8

const (
	// Count is a number of occurrences in an interval.
	Count Unit = iota
	// PerSecond is a rate.
	PerSecond
	// Ratio is a fraction from 0 to 1.
	Ratio
	// Seconds is a duration.
	Seconds
	// Number is a dimensionless mean or factor.
	Number
)

// weighting selects the weight of an interval when a column is averaged over several intervals.
type weighting uint8

const (
	byDuration weighting = iota
	bySucceededCount
	byEndedCount
)

type columnInfo struct {
	name      string
	title     string
	roles     ScopeRole
	unit      Unit
	weighting weighting
}

const bothRoles = CallerRole | ServiceRole

var columnTable = [ColumnCount]columnInfo{
	Requests:    {name: "requests", title: "Requests started", roles: CallerRole, unit: Count},
	Succeeded:   {name: "succeeded", title: "Requests that succeeded", roles: CallerRole, unit: Count},
	Degraded:    {name: "degraded", title: "Degraded responses", roles: CallerRole, unit: Count},
	TimedOut:    {name: "timed_out", title: "Requests that timed out", roles: CallerRole, unit: Count},
	Rejected:    {name: "rejected", title: "Rejections", roles: bothRoles, unit: Count},
	Errored:     {name: "errored", title: "Requests that ended in error", roles: CallerRole, unit: Count},
	Throttled:   {name: "throttled", title: "Requests throttled", roles: CallerRole, unit: Count},
	Unfinished:  {name: "unfinished", title: "Requests unfinished", roles: CallerRole, unit: Count},
	Offered:     {name: "offered", title: "Offered load", roles: CallerRole, unit: PerSecond},
	AttemptRate: {name: "attempt_rate", title: "Attempts", roles: bothRoles, unit: PerSecond},
	Goodput:     {name: "goodput", title: "Goodput", roles: bothRoles, unit: PerSecond},
	SuccessRatio: {
		name: "success_ratio", title: "Success of requests that ended",
		roles: CallerRole, unit: Ratio, weighting: byEndedCount,
	},
	SLORatio: {
		name: "slo_ratio", title: "Success within the SLO",
		roles: CallerRole, unit: Ratio, weighting: byEndedCount,
	},
	Amplification: {name: "amplification", title: "Attempts per request", roles: CallerRole, unit: Number},
	LatencyMean: {
		name: "latency_mean_s", title: "Mean latency of successes",
		roles: CallerRole, unit: Seconds, weighting: bySucceededCount,
	},
	LatencyP50: {
		name: "latency_p50_s", title: "p50 latency of successes",
		roles: CallerRole, unit: Seconds, weighting: bySucceededCount,
	},
	LatencyP90: {
		name: "latency_p90_s", title: "p90 latency of successes",
		roles: CallerRole, unit: Seconds, weighting: bySucceededCount,
	},
	LatencyP99: {
		name: "latency_p99_s", title: "p99 latency of successes",
		roles: CallerRole, unit: Seconds, weighting: bySucceededCount,
	},
	LatencyP999: {
		name: "latency_p999_s", title: "p99.9 latency of successes",
		roles: CallerRole, unit: Seconds, weighting: bySucceededCount,
	},
	ElapsedMean: {
		name: "elapsed_mean_s", title: "Mean time to any outcome",
		roles: CallerRole, unit: Seconds, weighting: byEndedCount,
	},
	ElapsedP99: {
		name: "elapsed_p99_s", title: "p99 time to any outcome",
		roles: CallerRole, unit: Seconds, weighting: byEndedCount,
	},
	Throughput:     {name: "throughput", title: "Throughput", roles: ServiceRole, unit: PerSecond},
	Expired:        {name: "expired", title: "Attempts expired", roles: ServiceRole, unit: Count},
	Crashes:        {name: "crashes", title: "Crashes", roles: ServiceRole, unit: Count},
	Utilization:    {name: "utilization", title: "Busy workers", roles: ServiceRole, unit: Ratio},
	CPUUtilization: {name: "cpu_utilization", title: "Busy cores", roles: ServiceRole, unit: Ratio},
	HitRatio:       {name: "hit_ratio", title: "Cache hits", roles: ServiceRole, unit: Ratio},
	QueueDelay:     {name: "queue_delay_s", title: "Queueing delay", roles: ServiceRole, unit: Seconds},
	WastedRatio:    {name: "wasted_ratio", title: "Wasted fraction of busy time", roles: ServiceRole, unit: Ratio},
	QueueMean:      {name: "queue_mean", title: "Attempts waiting", roles: ServiceRole, unit: Number},
	WaitMean:       {name: "wait_mean_s", title: "Mean wait", roles: ServiceRole, unit: Seconds},
	WaitP99:        {name: "wait_p99_s", title: "p99 wait", roles: ServiceRole, unit: Seconds},
	TasksUp:        {name: "tasks_up", title: "Tasks up", roles: ServiceRole, unit: Number},
	RetryRate:      {name: "retry_rate", title: "Retries", roles: CallerRole, unit: PerSecond},
	HedgeRate:      {name: "hedge_rate", title: "Hedges", roles: CallerRole, unit: PerSecond},
	UsefulRatio:    {name: "useful_ratio", title: "Worker time on useful work", roles: ServiceRole, unit: Ratio},
	AbandonedRatio: {name: "abandoned_ratio", title: "Worker time on abandoned requests", roles: ServiceRole, unit: Ratio},
	FailedRatio:    {name: "failed_ratio", title: "Worker time on failed requests", roles: ServiceRole, unit: Ratio},
	RejectingRatio: {name: "rejecting_ratio", title: "Worker time on rejections", roles: ServiceRole, unit: Ratio},
	BlockedRatio:   {name: "blocked_ratio", title: "Worker time blocked on calls", roles: ServiceRole, unit: Ratio},
	ColdRatio:      {name: "cold_ratio", title: "Worker time lost to cold starts", roles: ServiceRole, unit: Ratio},
	DownRatio:      {name: "down_ratio", title: "Worker time lost to downtime", roles: ServiceRole, unit: Ratio},
}

// String returns the column's heading in the tables, such as latency_p99_s.
func (c Column) String() string { return columnTable[c].name }

// Title returns the column's label in a figure, without its unit.
func (c Column) Title() string { return columnTable[c].title }

// Unit returns the unit of the column's values.
func (c Column) Unit() Unit { return columnTable[c].unit }

// AppliesTo reports whether the scopes with role have the column.
func (c Column) AppliesTo(role ScopeRole) bool { return columnTable[c].roles&role != 0 }

// AveragingWeight returns the weight of interval in a mean of the column over several intervals, for one scope.
// It is the number of requests that the cell summarizes, or else the length of interval in nanoseconds.
func (c Column) AveragingWeight(interval *Interval, scopeIndex int) float64 {
	switch columnTable[c].weighting {
	case bySucceededCount:
		return interval.Rows[scopeIndex][Succeeded]
	case byEndedCount:
		return interval.Rows[scopeIndex].EndedCount()
	default:
		return float64(interval.To - interval.From)
	}
}
