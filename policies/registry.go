package policies

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"sync"

	"example.com/qsim/internal/config"
)

// Registry maps the kinds that an experiment file can name to their [Settings]. Create one with [NewRegistry].
// Where a function takes a *Registry, nil means the built-in kinds.
//
// The Register methods use only the type of their settings argument, so pass its zero value. They panic if the kind
// is taken or is not a lower-case word, or if the fields, tags or methods of the settings are invalid.
// Finish registering before the Registry is used; it is then safe for concurrent use.
type Registry struct {
	entries            []registryEntry
	allowsUnknownKinds bool
}

type registryEntry struct {
	family       reflect.Type // an instance of Settings
	kind         string
	settingsType reflect.Type // a struct
}

// RegisterAdmission adds a kind for a service's admission key.
func (r *Registry) RegisterAdmission(kind string, settings Settings[AdmissionPolicy]) {
	r.register(kind, settings)
}

// RegisterThrottle adds a kind for a caller's throttle key.
func (r *Registry) RegisterThrottle(kind ThrottleKind, settings Settings[Throttle]) {
	r.register(string(kind), settings)
}

// RegisterBudget adds a kind for a caller's budget key.
func (r *Registry) RegisterBudget(kind BudgetKind, settings Settings[RetryBudget]) {
	r.register(string(kind), settings)
}

// RegisterLimit adds a kind for the concurrency key of a service or a caller. The kind also has the keys
// that every adaptive limit has: min, max, initial and max_latency.
func (r *Registry) RegisterLimit(kind LimitKind, settings Settings[LimitAlgorithm]) {
	r.register(string(kind), settings, adaptiveLimitKeys...)
}

var adaptiveLimitKeys = []string{"min", "max", "initial", "max_latency"}

var kindPattern = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

func (r *Registry) register[P any](kind string, settings Settings[P], sharedKeys ...string) {
	entry := registryEntry{family: reflect.TypeFor[Settings[P]](), kind: kind, settingsType: structTypeOf(settings)}
	if !kindPattern.MatchString(kind) {
		panic(fmt.Sprintf("policies: kind %q does not match %s", kind, kindPattern))
	}
	if r.findEntry(entry.family, kind) != nil {
		panic(fmt.Sprintf("policies: kind %q is already registered", kind))
	}
	if err := validateSettingsType(settings, sharedKeys); err != nil {
		panic(fmt.Sprintf("policies: kind %q: %v", kind, err))
	}
	r.entries = append(r.entries, entry)
}

func (r *Registry) findEntry(family reflect.Type, kind string) *registryEntry {
	for i, entry := range r.entries {
		if entry.family == family && entry.kind == kind {
			return &r.entries[i]
		}
	}
	return nil
}

func (r *Registry) hasSettingsType(settingsType reflect.Type) bool {
	return slices.ContainsFunc(r.entries, func(entry registryEntry) bool { return entry.settingsType == settingsType })
}

var builtinRegistry = sync.OnceValue(NewRegistry)

func (r *Registry) orBuiltin() *Registry {
	if r == nil {
		return builtinRegistry()
	}
	return r
}

// Kinds lists every registered kind, in the order of registration.
func (r *Registry) Kinds() (kinds []string) {
	for _, entry := range r.orBuiltin().entries {
		kinds = append(kinds, entry.kind)
	}
	return kinds
}

// KindNames lists the kinds whose settings implement family, which is an instance of [Settings].
// The decoder of experiment files calls it.
func (r *Registry) KindNames(family reflect.Type) (kinds []string) {
	for _, entry := range r.orBuiltin().entries {
		if entry.family == family {
			kinds = append(kinds, entry.kind)
		}
	}
	return kinds
}

// SettingsType returns the settings struct of a kind of family, or nil if the kind is unknown.
// The decoder of experiment files calls it.
func (r *Registry) SettingsType(family reflect.Type, kind string) reflect.Type {
	r = r.orBuiltin()
	if entry := r.findEntry(family, kind); entry != nil {
		return entry.settingsType
	}
	if r.allowsUnknownKinds && kindPattern.MatchString(kind) {
		return placeholderTypes[family]
	}
	return nil
}

// WithPlaceholders returns a copy of r that also accepts unknown kinds, with any keys. It lets a program
// describe stored results that used another program's policies. An experiment loaded with it must not be run.
func (r *Registry) WithPlaceholders() *Registry {
	return &Registry{entries: slices.Clone(r.orBuiltin().entries), allowsUnknownKinds: true}
}

var placeholderTypes = map[reflect.Type]reflect.Type{
	reflect.TypeFor[Settings[AdmissionPolicy]](): reflect.TypeFor[placeholder[AdmissionPolicy]](),
	reflect.TypeFor[Settings[Throttle]]():        reflect.TypeFor[placeholder[Throttle]](),
	reflect.TypeFor[Settings[RetryBudget]]():     reflect.TypeFor[placeholder[RetryBudget]](),
	reflect.TypeFor[Settings[LimitAlgorithm]]():  reflect.TypeFor[placeholder[LimitAlgorithm]](),
}

// placeholder is the Settings of an unknown kind.
type placeholder[P any] struct {
	Keys *config.Node `is:"rest"`
}

// Traits claims no behavior that could make validation reject an experiment that has already run.
func (placeholder[P]) Traits() Traits { return Traits{Stateful: true, DelaysOnly: true} }

func (placeholder[P]) NewPolicy() P { panic("policies: an unregistered kind cannot run") }
