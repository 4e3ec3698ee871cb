package metrics

import (
	"iter"
	"math"
	"math/bits"
	"sort"
	"time"
)

const (
	bucketBits       = 7 // The relative width of a bucket is at most 1/128, so quantiles are accurate to 1%.
	bucketsPerOctave = 1 << bucketBits
	octaveCount      = 64

	// The layout of an IEEE 754 float64.
	mantissaBits = 52
	exponentBias = 1023
)

// histogram counts durations in log-linear buckets. Each bucket also stores its sum, so means are exact, and so are
// the quantiles of a constant. The zero value is empty.
//
// HdrHistogram has no exact mean, and visits every bucket to merge or to reset, which a run does hundreds of times.
// Here those operations visit only the buckets or octaves in use.
type histogram struct {
	usedOctaves uint64 // a bit set
	octaves     [octaveCount]*octave
}

// octave holds the buckets between two consecutive powers of 2.
type octave struct {
	usedBuckets [bucketsPerOctave / 64]uint64 // a bit set
	buckets     [bucketsPerOctave]bucket
}

type bucket struct{ count, sumNs float64 }

func (b bucket) meanSeconds() float64 { return b.sumNs / b.count / float64(time.Second) }

// record counts a duration, which must not be negative.
func (h *histogram) record(d time.Duration) {
	// The exponent of the float selects the octave, and the leading bits of its mantissa select the bucket.
	ns := float64(d)
	index := uint(math.Float64bits(ns+1)>>(mantissaBits-bucketBits)) - exponentBias<<bucketBits
	h.addBucket(index, bucket{count: 1, sumNs: ns})
}

func (h *histogram) addBucket(index uint, addend bucket) {
	octaveIndex := index / bucketsPerOctave % octaveCount
	bucketIndex := index % bucketsPerOctave
	o := h.octaves[octaveIndex]
	if o == nil {
		o = new(octave)
		h.octaves[octaveIndex] = o
	}
	h.usedOctaves |= 1 << octaveIndex
	o.usedBuckets[bucketIndex/64] |= 1 << (bucketIndex % 64)
	o.buckets[bucketIndex].count += addend.count
	o.buckets[bucketIndex].sumNs += addend.sumNs
}

// all yields the non-empty buckets and their indexes, in ascending order.
func (h *histogram) all() iter.Seq2[uint, *bucket] {
	return func(yield func(uint, *bucket) bool) {
		for remaining := h.usedOctaves; remaining != 0; remaining &= remaining - 1 {
			octaveIndex := uint(bits.TrailingZeros64(remaining))
			o := h.octaves[octaveIndex]
			for wordIndex, word := range o.usedBuckets {
				for ; word != 0; word &= word - 1 {
					bucketIndex := uint(wordIndex*64 + bits.TrailingZeros64(word))
					if !yield(octaveIndex*bucketsPerOctave+bucketIndex, &o.buckets[bucketIndex]) {
						return
					}
				}
			}
		}
	}
}

func (h *histogram) add(other *histogram) {
	for index, b := range other.all() {
		h.addBucket(index, *b)
	}
}

// reset empties the histogram and keeps its memory.
func (h *histogram) reset() {
	for ; h.usedOctaves != 0; h.usedOctaves &= h.usedOctaves - 1 {
		*h.octaves[bits.TrailingZeros64(h.usedOctaves)] = octave{}
	}
}

// histogramSnapshot holds the cumulative counts of a histogram. Its statistics are NaN if the histogram was empty.
//
// gonum's functions take one pass per quantile, and their last bits differ between processors.
type histogramSnapshot struct {
	buckets []cumulativeBucket
	total   bucket
}

type cumulativeBucket struct {
	bucket
	cumulativeCount float64 // includes this bucket
}

// load replaces the content of s with that of h, and reuses the memory of s.
func (s *histogramSnapshot) load(h *histogram) {
	buckets := s.buckets[:0]
	var total bucket
	for _, b := range h.all() {
		total.count += b.count
		total.sumNs += b.sumNs
		buckets = append(buckets, cumulativeBucket{bucket: *b, cumulativeCount: total.count})
	}
	s.buckets = buckets
	s.total = total
}

func (s *histogramSnapshot) meanSeconds() float64 { return s.total.meanSeconds() }

// quantileSeconds returns the mean of the bucket that contains the quantile at probability.
func (s *histogramSnapshot) quantileSeconds(probability float64) float64 {
	if len(s.buckets) == 0 {
		return math.NaN()
	}
	rank := probability * s.total.count
	index := sort.Search(len(s.buckets), func(i int) bool { return s.buckets[i].cumulativeCount >= rank })
	return s.buckets[index].meanSeconds()
}
