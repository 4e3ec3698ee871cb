package policies

// Criticality is the priority class of a request. The calls that a request causes inherit it.
type Criticality uint8

// The criticalities. Their values are not in order of priority; see [Criticality.Rank].
const (
	Default Criticality = iota
	Critical
	BestEffort
	criticalityCount
)

// Choices lists the word for each Criticality in an experiment file.
func (Criticality) Choices() []string { return []string{"default", "critical", "best_effort"} }

// Rank returns 0 for Critical, 1 for Default and 2 for BestEffort.
func (c Criticality) Rank() int {
	return [criticalityCount]int{Critical: 0, Default: 1, BestEffort: 2}[c]
}
