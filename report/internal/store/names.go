package store

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

const (
	maxNameLength       = 80 // in bytes, for a name that is used unchanged
	maxNamePrefixLength = 60 // in bytes, for the part of a name before its hash
)

var (
	shardNamePattern = regexp.MustCompile(`^shard-\d+-of-\d+$`)
	// reservedNamePattern matches the subdirectories that qsim itself creates in results/NAME.
	reservedNamePattern  = regexp.MustCompile(`(?i)^(cliff|live.*|slurm|replaced)$|` + shardNamePattern.String())
	unsafeRunesPattern   = regexp.MustCompile(`[^\pL\pM\pN_.=+-]+`)
	windowsDevicePattern = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// DefaultDirectory returns results/NAME for plan. Each of these adds a subdirectory, so that different results never
// replace each other: a variant filter or overrides, a command other than DefaultCommand, and an event.
func DefaultDirectory(plan *experiment.Plan, command Command) string {
	directory := filepath.Join("results", SafeName(plan.Name))
	if changes := listPlanChanges(plan); len(changes) > 0 {
		directory = filepath.Join(directory, SafeName(strings.Join(changes, "+")))
	}
	if command.Name != DefaultCommand {
		directory = filepath.Join(directory, command.Name)
	}
	if command.Event != "" {
		directory = filepath.Join(directory, SafeName("event="+strings.ToLower(command.Event)))
	}
	return directory
}

// listPlanChanges returns the selected variants of plan, if it has a variant filter, and its overrides as PATH=VALUE.
func listPlanChanges(plan *experiment.Plan) (changes []string) {
	if plan.VariantsFiltered {
		for _, variant := range plan.Variants {
			if reservedNamePattern.MatchString(variant) || strings.ContainsAny(variant, "+=") {
				variant = strconv.Quote(variant) // The quotes make SafeName add a hash, which prevents a collision.
			}
			changes = append(changes, variant)
		}
	}
	for path, value := range plan.Overrides.Leaves() {
		changes = append(changes, path+"="+strings.Trim(value.String(), `"`))
	}
	return changes
}

// ShardDirectory returns the subdirectory of parent that holds shard. [OpenShards] finds it there.
func ShardDirectory(parent string, shard runner.Shard) string {
	return filepath.Join(parent, fmt.Sprintf("shard-%d-of-%d", shard.Index, shard.Count))
}

// SafeName converts text to one path element that is valid on every operating system and needs no shell quoting.
// If it has to change text, it appends a hash of text, so that different texts get different names.
func SafeName(text string) string {
	name := unsafeRunesPattern.ReplaceAllString(text, "_")
	name = strings.TrimRight(name, ".")
	name = strings.TrimLeft(name, ".-=")
	if name == text && name != "" && len(name) <= maxNameLength && !windowsDevicePattern.MatchString(name) {
		return name
	}
	prefix := strings.ToValidUTF8(name[:min(len(name), maxNamePrefixLength)], "")
	if windowsDevicePattern.MatchString(prefix) {
		prefix = strings.ReplaceAll(prefix, ".", "_")
	}
	prefix = cmp.Or(strings.Trim(prefix, "_.-="), "x")
	return fmt.Sprintf("%s-%08x", prefix, crc32.ChecksumIEEE([]byte(text)))
}

// isValidFileName reports whether name is a single path element with an extension.
// The lock, the journal and the other internal files have no extension, so no valid name collides with them.
func isValidFileName(name string) bool {
	return filepath.IsLocal(name) && !strings.ContainsAny(name, `/\`) && strings.Index(name, ".") > 0
}
