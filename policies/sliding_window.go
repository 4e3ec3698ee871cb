package policies

import "time"

const windowBucketCount = 10

// slidingWindow counts the two terms of a ratio over a recent period, which advances one bucket at a time.
type slidingWindow struct {
	total        windowCounts
	buckets      [windowBucketCount]windowCounts
	currentIndex int
	bucketEnd    time.Duration // of buckets[currentIndex]
}

// windowCounts is, for example, a number of failures and a number of attempts.
type windowCounts struct{ numerator, denominator int }

// advance discards the counts that are older than length.
func (w *slidingWindow) advance(now, length time.Duration) {
	bucketLength := max(1, length/windowBucketCount)
	if now-w.bucketEnd >= length {
		*w = slidingWindow{bucketEnd: now + bucketLength}
	}
	for ; now >= w.bucketEnd; w.bucketEnd += bucketLength {
		w.currentIndex = (w.currentIndex + 1) % windowBucketCount
		oldest := w.buckets[w.currentIndex]
		w.add(windowCounts{numerator: -oldest.numerator, denominator: -oldest.denominator})
	}
}

func (w *slidingWindow) add(counts windowCounts) {
	w.total.add(counts)
	w.buckets[w.currentIndex].add(counts)
}

func (c *windowCounts) add(other windowCounts) {
	c.numerator += other.numerator
	c.denominator += other.denominator
}
