package guard

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/policies"
)

// LoadOption changes how LoadServer and LoadClient read a file.
type LoadOption func(*loadOptions)

type loadOptions struct {
	registry *policies.Registry
}

// WithRegistry makes the kinds in registry available to the file. Nil means the built-in kinds.
func WithRegistry(registry *policies.Registry) LoadOption {
	return func(options *loadOptions) { options.registry = registry }
}

// serviceTable has the keys of a service that are not in unusedServiceKeys.
type serviceTable struct {
	policies.ServiceTable[config.Node]
	retryHintTable
}

// retryHintTable declares retry_after once, for the settings of a file and for those built in Go.
type retryHintTable struct {
	RetryAfter time.Duration `key:"retry_after"`
}

// callerTable has the keys of a client or a call that are not in unusedCallerKeys.
type callerTable struct {
	policies.CallerConfig
	Optional bool `key:"optional"`
}

// LoadServer reads the service table at path, such as "service.api", from the given variant of file.
// The variant "" or "baseline" is the unchanged file. An error in the file's contents is a [diag.Diagnostics].
func LoadServer(file, variant, path string, options ...LoadOption) (ServerSettings, error) {
	root, err := readVariant(file, variant)
	if err != nil {
		return ServerSettings{}, err
	}
	if paths := listServicePaths(root); !containsFold(paths, path) {
		return ServerSettings{}, newMissingTableError(file, path, "service", paths)
	}
	var table serviceTable
	unused, err := decodeTable(root, path, unusedServiceKeys, &table, options)
	if err != nil {
		return ServerSettings{}, err
	}
	if table.Queue.Shared {
		const message = "shared = true is not supported, because a guard has one queue for one process"
		const hint = "remove it, and size the queue for one task"
		return ServerSettings{}, diag.Diagnostics{root.At(path).NewDiagnostic("queue.shared", message, hint)}
	}
	if table.Degrade != nil && table.Degrade.Work != nil {
		unused = append(unused, root.At(path).NewDiagnostic("degrade.work", reasonHandler, unusedKeyHint))
	}
	return ServerSettings{ServerConfig: table.Config(), RetryAfter: table.RetryAfter, Unused: unused}, nil
}

// LoadClient is like LoadServer, for the table of a client or a call, such as "client.web" or "service.api.call.db".
func LoadClient(file, variant, path string, options ...LoadOption) (ClientSettings, error) {
	root, err := readVariant(file, variant)
	if err != nil {
		return ClientSettings{}, err
	}
	if paths := listCallerPaths(root); !containsFold(paths, path) {
		return ClientSettings{}, newMissingTableError(file, path, "client or call", paths)
	}
	var table callerTable
	unused, err := decodeTable(root, path, unusedCallerKeys, &table, options)
	if err != nil {
		return ClientSettings{}, err
	}
	return ClientSettings{
		CallerConfig: table.CallerConfig,
		WaitTurn:     !root.At(path).At("users").IsUnset(),
		Optional:     table.Optional,
		Unused:       unused,
	}, nil
}

// readVariant parses file and applies the overrides of variant to it.
func readVariant(file, variant string) (*config.Node, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	root, diagnostics := config.Parse(file, data)
	if len(diagnostics) > 0 {
		return nil, diagnostics
	}
	if variant == "" {
		return root, nil
	}
	variants := append([]string{"baseline"}, listTableNames(root, "variant")...)
	if !containsFold(variants, variant) {
		return nil, diag.Diagnostics{{
			File:    file,
			Path:    "variant." + variant,
			Message: fmt.Sprintf("there is no variant named %q", variant),
			Hint:    diag.Suggest(variant, variants),
		}}
	}
	merged, diagnostics := config.ApplyVariant(root, root.At("variant."+variant))
	if len(diagnostics) > 0 {
		return nil, diagnostics
	}
	return merged, nil
}

// decodeTable decodes the table at path into target, except for the keys of unusedKeys. It returns a warning for
// each of those keys that is present, and one if a sweep changes the table.
func decodeTable[T any](
	root *config.Node, path string, unusedKeys map[string]string, target *T, options []LoadOption,
) (unused diag.Diagnostics, err error) {
	var applied loadOptions
	for _, option := range options {
		option(&applied)
	}
	table := root.At(path)
	unusedPart, usedPart := table.Split(slices.Collect(maps.Keys(unusedKeys))...)
	decoder := config.Decoder{Kinds: applied.registry}
	if !decoder.Decode(usedPart, target) {
		return nil, decoder.Diagnostics.SortAndDeduplicate()
	}
	for _, key := range unusedPart.Keys() {
		unused = append(unused, table.NewDiagnostic(key, unusedKeys[strings.ToLower(key)], unusedKeyHint))
	}
	if sweepPath := "sweep." + path; !root.At(sweepPath).IsUnset() {
		unused = append(unused, root.NewDiagnostic(sweepPath, "is swept", "the guard uses the values without the sweep"))
	}
	return unused.SortAndDeduplicate(), nil
}

func newMissingTableError(file, path, tableKind string, validPaths []string) error {
	return diag.Diagnostics{{
		File:    file,
		Path:    path,
		Message: "is not the path of a " + tableKind + " table",
		Hint:    diag.Suggest(path, validPaths),
	}}
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(candidate string) bool { return strings.EqualFold(candidate, name) })
}

// listTableNames returns the keys of the table at path whose values are tables.
func listTableNames(root *config.Node, path string) []string {
	isNotTable := func(name string) bool { return root.At(path+"."+name).Kind != config.Table }
	return slices.DeleteFunc(root.At(path).Keys(), isNotTable)
}

func listTablePaths(root *config.Node, path string) (paths []string) {
	for _, name := range listTableNames(root, path) {
		paths = append(paths, path+"."+name)
	}
	return paths
}

func listServicePaths(root *config.Node) []string { return listTablePaths(root, "service") }

// listCallerPaths returns the paths of every client, and of every call of a service or a route.
func listCallerPaths(root *config.Node) []string {
	paths := listTablePaths(root, "client")
	for _, servicePath := range listServicePaths(root) {
		endpointPaths := append(listTablePaths(root, servicePath+".route"), servicePath)
		for _, endpointPath := range endpointPaths {
			paths = append(paths, listTablePaths(root, endpointPath+".call")...)
		}
	}
	return paths
}
