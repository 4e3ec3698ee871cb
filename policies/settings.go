package policies

import (
	"fmt"
	"reflect"

	"example.com/qsim/internal/config"
)

// Settings is a struct that configures one kind of policy. P is [AdmissionPolicy], [Throttle], [RetryBudget]
// or [LimitAlgorithm].
//
// Each exported field with a key tag is a key of the policy's table in an experiment file. Its type is bool, int,
// float64, string, time.Duration, or a pointer, slice or struct of these. Numbers cannot be negative. The tags are:
//
//	key:"interval"          the key
//	is:"required,positive"  required: the key must be present; positive: the value cannot be zero
//	default:"10ms"          the value when the key is absent from a file, or the field is zero in Go
//	min:"1" max:"100"       bounds on a number
//	example:"5"             the value that the hint shows when a required key is missing
//
// A field with a default must be positive, have a positive min, or be a pointer, slice or string,
// so that its zero value is not also a valid setting.
//
// For rules that span several keys, the struct can have a method Validate(report diag.Reporter).
// If it has keys and its policy is [Traits.Stateful], it must implement [Reconfigurer].
type Settings[P any] interface {
	// Traits describes the behavior of the policy.
	Traits() Traits
	// NewPolicy returns a policy in its initial state. It is called once for each task or caller instance,
	// possibly from several goroutines, so the policies that it returns must share no mutable state.
	NewPolicy() P
}

// Reconfigurer is a [Settings] whose policy keeps its state when the settings change, as they do in an event
// or in a guard's Configure. Without this method, a change replaces a stateless policy with a new one.
// Settings that have a non-nil func field can count as changed each time, because Go cannot compare functions.
type Reconfigurer[P any] interface {
	// Reconfigure applies the settings to policy, which was created by settings of the same type.
	Reconfigure(policy P)
}

// Traits describes what a policy can do. Validation, the warnings about unused settings and the guards
// read the traits, so that they need no list of policies.
type Traits struct {
	// Stateful is true if decisions depend on earlier attempts, so that the number of caller instances matters.
	Stateful bool
	// RejectsOnArrival is true if the policy can fail an attempt with no delay: a server as the attempt arrives,
	// or a caller before it is sent.
	RejectsOnArrival bool
	// RejectsQueued is true if the policy can reject an attempt that has waited in the queue.
	RejectsQueued bool
	// DelaysOnly is true for a [Throttle] that never returns [Never]. It fails no attempt of a caller that can wait.
	DelaysOnly bool
	// UsesDeadline is true if a server's policy reads [Arrival.Deadline].
	UsesDeadline bool
	// UsesCaller is true if a server's policy reads [Arrival.Caller]. A guard identifies callers only then.
	UsesCaller bool
}

func (t Traits) union(other Traits) Traits {
	return Traits{
		Stateful:         t.Stateful || other.Stateful,
		RejectsOnArrival: t.RejectsOnArrival || other.RejectsOnArrival,
		RejectsQueued:    t.RejectsQueued || other.RejectsQueued,
		DelaysOnly:       t.DelaysOnly || other.DelaysOnly,
		UsesDeadline:     t.UsesDeadline || other.UsesDeadline,
		UsesCaller:       t.UsesCaller || other.UsesCaller,
	}
}

// EnabledPolicy describes one policy that a config turns on.
type EnabledPolicy struct {
	// Key is the policy's key in the table of its service or caller, such as "throttle".
	Key string
	// Kind is empty for a policy that has no kinds.
	Kind string
	Traits
}

func unionOfTraits(enabled []EnabledPolicy) (traits Traits) {
	for _, policy := range enabled {
		traits = traits.union(policy.Traits)
	}
	return traits
}

// validateSettingsType returns an error if the decoder would ignore or mishandle any part of the type of settings.
// sharedKeys are those that the table has for every kind.
func validateSettingsType[P any](settings Settings[P], sharedKeys []string) error {
	structType := structTypeOf(settings)
	if err := config.ValidateSchema(structType, append([]string{"kind"}, sharedKeys...)...); err != nil {
		return err
	}
	pointerType := reflect.PointerTo(structType)
	if pointerType.Implements(reflect.TypeFor[Reconfigurer[P]]()) {
		return nil
	}
	signature := fmt.Sprintf("Reconfigure(policy %s)", reflect.TypeFor[P]())
	if _, ok := pointerType.MethodByName("Reconfigure"); ok {
		return fmt.Errorf("method Reconfigure of %s would not be called; declare it as %s", structType, signature)
	}
	if settings.Traits().Stateful && config.HasKeys(structType) {
		return fmt.Errorf("%s is Stateful, and would lose its state whenever a key changes; add a method %s",
			structType, signature)
	}
	return nil
}

// structTypeOf returns the type of settings, or the type that it points to.
func structTypeOf(settings any) reflect.Type {
	settingsType := reflect.TypeOf(settings)
	if settingsType.Kind() == reflect.Pointer {
		return settingsType.Elem()
	}
	return settingsType
}
