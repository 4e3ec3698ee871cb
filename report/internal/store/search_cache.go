package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"example.com/qsim/diag"
	"example.com/qsim/study/runner"
)

const (
	// findingsFile holds the results of cliffs and searches, whose runs are in no table. Each line is a cacheEntry.
	findingsFile = "findings.jsonl"
	// searchLogFile, in stagingDirectory, is the checkpoint of findingsFile. Its lines are in order of completion.
	searchLogFile = "notes"
)

// cacheEntry is the stored result of one search.
type cacheEntry struct {
	runner.CacheKey
	Result json.RawMessage `json:"answer"`
}

// cacheEntries maps keys to stored results. The index of each key is 0, because it is not stored:
// it changes when an earlier search is added or removed.
type cacheEntries map[runner.CacheKey]json.RawMessage

// readFile adds the entries in the file at path, if it exists. It skips lines that are malformed or truncated.
func (e cacheEntries) readFile(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte(byteOrderMark))) {
		var entry cacheEntry
		if err := json.Unmarshal(line, &entry); err == nil {
			e[entry.CacheKey] = entry.Result
		}
	}
	return nil
}

// load decodes the result for key into value. It returns the encoded result, or nil if there is no valid one.
func (e cacheEntries) load(key runner.CacheKey, value runner.CacheValue) json.RawMessage {
	key.Index = 0
	encoded := e[key]
	if encoded == nil {
		return nil
	}
	if err := value.UnmarshalJSON(encoded); err != nil {
		return nil
	}
	return encoded
}

// searchCache loads and saves the search results of one session.
type searchCache struct {
	directory *outputDirectory
	config    *Config
	stored    cacheEntries // read-only

	mutex sync.Mutex // guards linesByIndex, searchLogFile and the directory
	// linesByIndex holds the line of findingsFile for each search that the session has loaded or run.
	linesByIndex map[int][]byte
}

// openSearchCache loads the results in config.Source, or else those that an earlier command left in directory.
func openSearchCache(directory *outputDirectory, config *Config) (*searchCache, error) {
	c := &searchCache{directory: directory, config: config, stored: cacheEntries{}, linesByIndex: map[int][]byte{}}
	if config.Source != nil {
		c.stored = config.Source.searchResults
		return c, nil
	}
	if directory.hasCommittedShard() {
		if err := c.stored.readFile(directory.fullPath(findingsFile)); err != nil {
			return nil, err
		}
	}
	return c, c.stored.readFile(directory.fullPath(stagedPath(searchLogFile)))
}

// loadOrCompute implements [Session.LoadOrCompute].
func (c *searchCache) loadOrCompute(key runner.CacheKey, value runner.CacheValue, compute func() error) error {
	if shard := c.config.Shard; shard != nil && !shard.Contains(key.Index) {
		return nil
	}
	if encoded := c.stored.load(key, value); encoded != nil {
		return c.record(cacheEntry{CacheKey: key, Result: encoded}, false)
	}
	if c.config.Source != nil {
		return diag.NewError(findingsFile, fmt.Sprintf("has no result for %s with its current settings", key),
			"restore the original search and its check, or rerun the experiment")
	}
	if err := compute(); err != nil {
		return err
	}
	encoded, err := value.MarshalJSON()
	if err != nil {
		return err
	}
	return c.record(cacheEntry{CacheKey: key, Result: encoded}, true)
}

// record keeps entry for findingsFile. If isNew is true, it also appends entry to the checkpoint.
func (c *searchCache) record(entry cacheEntry, isNew bool) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.linesByIndex[entry.Index] = line
	if isNew {
		return c.appendToLog(line)
	}
	if c.config.Source == nil {
		c.directory.infof("Resuming after %s.", entry.CacheKey)
	}
	return nil
}

func (c *searchCache) appendToLog(line []byte) error {
	file, err := c.directory.root.OpenFile(stagedPath(searchLogFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "\n%s", line) // The newline comes first, because the previous line may be truncated.
	c.directory.retainCheckpoint()
	return errors.Join(err, file.Close())
}

// writeFindings writes the content of findingsFile, in the order of the plan. All searches must have returned.
func (c *searchCache) writeFindings(out io.Writer) error {
	for _, index := range slices.Sorted(maps.Keys(c.linesByIndex)) {
		if _, err := fmt.Fprintf(out, "%s\n", c.linesByIndex[index]); err != nil {
			return err
		}
	}
	return nil
}
