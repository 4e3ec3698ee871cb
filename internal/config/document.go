package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

// document finds the order and the line of each key of a TOML text. Its maps are indexed by toml.Key.String.
type document struct {
	text             string
	keys             []toml.Key     // every occurrence of a key, in file order
	firstIndexes     map[string]int // for each key and each prefix of one: the first index in keys that starts with it
	occurrenceCounts map[string]int

	mutex         sync.Mutex // guards the fields below; the library modifies meta when it decodes
	meta          toml.MetaData
	root          toml.Primitive
	childrenCache map[string]map[string][]toml.Primitive
	linesByName   map[string][]int
}

func newDocument(text string) (*document, map[string]any, error) {
	d := &document{
		text:             text,
		firstIndexes:     map[string]int{},
		occurrenceCounts: map[string]int{},
		childrenCache:    map[string]map[string][]toml.Primitive{},
	}
	meta, err := toml.Decode(text, &d.root)
	if err != nil {
		return nil, nil, err
	}
	d.meta = meta
	d.keys = meta.Keys()
	for i, key := range slices.Backward(d.keys) {
		d.occurrenceCounts[key.String()]++
		for depth := range min(len(key), MaxDepth+1) {
			d.firstIndexes[key[:depth+1].String()] = i
		}
	}
	var values map[string]any
	err = d.meta.PrimitiveDecode(d.root, &values)
	return d, values, err
}

func (d *document) firstIndex(key toml.Key) int { return d.firstIndexes[key.String()] }

// findLine returns the line of an occurrence of key, counted from 0. A table that has no header
// is located at its first key.
func (d *document) findLine(key toml.Key, occurrence int) int {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.occurrenceCounts[key.String()] == 0 {
		key = d.keys[d.firstIndex(key)]
	}
	lastLine := d.findLastLine(key)
	// The library locates only the last occurrence of a key in a list of tables, so count back from that one.
	laterCount := d.occurrenceCounts[key.String()] - 1 - occurrence
	if laterCount <= 0 {
		return lastLine
	}
	lines := d.findLinesWithName(key[len(key)-1])
	if countThroughLast, _ := slices.BinarySearch(lines, lastLine+1); countThroughLast > laterCount {
		return lines[countThroughLast-1-laterCount]
	}
	return lastLine
}

// keyEndPattern captures the last name of a key, or of the header of a list of tables.
var keyEndPattern = regexp.MustCompile(`([\w-]+)["']?\s*(=|]])`)

// findLinesWithName lists, in order, the line of each key or header that ends in name.
func (d *document) findLinesWithName(name string) []int {
	if d.linesByName == nil {
		d.linesByName = map[string][]int{}
		for i, line := range strings.Split(d.text, "\n") {
			code, _, _ := strings.Cut(line, "#")
			for _, match := range keyEndPattern.FindAllStringSubmatch(code, -1) {
				d.linesByName[match[1]] = append(d.linesByName[match[1]], i+1)
			}
		}
	}
	return d.linesByName[name]
}

// findLastLine returns the line of the last occurrence of key, or of its nearest ancestor, or 0.
func (d *document) findLastLine(key toml.Key) int {
	values := d.findValues(key)
	if len(values) == 0 {
		if len(key) > 1 {
			return d.findLastLine(key[:len(key)-1])
		}
		return 0
	}
	parseError, _ := errors.AsType[toml.ParseError](d.meta.PrimitiveDecode(values[0], &positionProbe{}))
	return parseError.Position.Line
}

// positionProbe always fails to decode, because the library reveals a key's position only in an error.
type positionProbe struct{}

func (*positionProbe) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// findValues returns each undecoded value of key. It decodes a table at most once,
// since a file may have an error in every key.
func (d *document) findValues(key toml.Key) []toml.Primitive {
	if len(key) == 0 {
		return []toml.Primitive{d.root}
	}
	parent := key[:len(key)-1]
	children := d.childrenCache[parent.String()]
	if children == nil {
		children = map[string][]toml.Primitive{}
		d.collectChildren(d.findValues(parent), children)
		d.childrenCache[parent.String()] = children
	}
	return children[key[len(key)-1]]
}

// collectChildren adds to children the keys of each parent that is a table or a list of tables.
func (d *document) collectChildren(parents []toml.Primitive, children map[string][]toml.Primitive) {
	for _, parent := range parents {
		var list []toml.Primitive
		if err := d.meta.PrimitiveDecode(parent, &list); err == nil {
			d.collectChildren(list, children)
			continue
		}
		var table map[string]toml.Primitive
		if err := d.meta.PrimitiveDecode(parent, &table); err == nil {
			for name, child := range table {
				children[name] = append(children[name], child)
			}
		}
	}
}
