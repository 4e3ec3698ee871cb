package fit

// minHeap is a binary heap whose smallest value is at index 0. It replaces container/heap, whose interface calls
// would take most of the time of a fit.
type minHeap []float64

func (h *minHeap) push(x float64) {
	*h = append(*h, x)
	values := *h
	index := len(values) - 1
	for index > 0 && values[(index-1)/2] > x {
		parent := (index - 1) / 2
		values[index] = values[parent]
		index = parent
	}
	values[index] = x
}

// removeMin removes the smallest value. The heap must not be empty.
func (h *minHeap) removeMin() {
	lastIndex := len(*h) - 1
	lastValue := (*h)[lastIndex]
	*h = (*h)[:lastIndex]
	if lastIndex > 0 {
		h.replaceMin(lastValue)
	}
}

// replaceMin replaces the smallest value with x. The heap must not be empty.
func (h *minHeap) replaceMin(x float64) {
	values := *h
	index := 0
	for child := 1; child < len(values); child = 2*index + 1 {
		if child+1 < len(values) && values[child+1] < values[child] {
			child++
		}
		if values[child] >= x {
			break
		}
		values[index] = values[child]
		index = child
	}
	values[index] = x
}
