package policies

import (
	"fmt"
	"reflect"
	"slices"

	"example.com/qsim/internal/config"
)

// Settings can change while a policy runs. A policy that stays enabled, with the same kind, keeps its state.

// reconfigure applies settings to a policy that has no kinds, and creates the policy if it is nil.
// It returns nil if settings is nil.
func reconfigure[P, C any, Pointer interface {
	*P
	configure(C)
}](policy Pointer, settings *C) Pointer {
	if settings == nil {
		return nil
	}
	if policy == nil {
		policy = new(P)
	}
	policy.configure(*settings)
	return policy
}

// policySlot holds a policy of any registered kind, and the settings that it has. Both are nil if it is disabled.
type policySlot[P any] struct {
	policy   P
	settings Settings[P]
}

// reconfigure applies settings, which are nil to disable the policy.
func (s *policySlot[P]) reconfigure(settings Settings[P]) {
	reconfigurer, canReconfigure := settings.(Reconfigurer[P])
	switch {
	case settings == nil:
		*s = policySlot[P]{}
	case canReconfigure && s.hasKindOf(settings):
		reconfigurer.Reconfigure(s.policy)
	case !config.Equal(settings, s.settings):
		s.policy = settings.NewPolicy()
		if any(s.policy) == nil { // A nil policy would be silently disabled.
			panic(fmt.Sprintf("policies: NewPolicy of %T returned nil", settings))
		}
	}
	s.settings = settings
}

func (s *policySlot[P]) hasKindOf(settings Settings[P]) bool {
	return reflect.TypeOf(settings) == reflect.TypeOf(s.settings)
}

// reconfigureAdmission returns a slot for each element of list. The nth policy of a kind takes the slot of the nth
// policy of that kind in previous, so adding or removing a policy of another kind does not discard its state.
// It overwrites previous.
func reconfigureAdmission(
	previous []policySlot[AdmissionPolicy], list []AdmissionConfig,
) (slots []policySlot[AdmissionPolicy]) {
	for _, admission := range list {
		var slot policySlot[AdmissionPolicy]
		hasSameKind := func(candidate policySlot[AdmissionPolicy]) bool { return candidate.hasKindOf(admission.Settings) }
		if i := slices.IndexFunc(previous, hasSameKind); i >= 0 {
			slot = previous[i]
			previous = slices.Delete(previous, i, i+1)
		}
		slot.reconfigure(admission.Settings)
		slots = append(slots, slot)
	}
	return slots
}
