package policies

import (
	"fmt"
	"reflect"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
)

// Resolve returns a copy of c with the defaults and the validation that an experiment file gets.
// Its error is a diag.Diagnostics. A config that was read from a file is already resolved.
func (c ServerConfig) Resolve() (ServerConfig, error) {
	diagnostics := c.Concurrency.validateSettingsField()
	for _, admission := range c.Admission {
		diagnostics = append(diagnostics, validateSettingsField("admission", admission.Kind, admission.Settings)...)
	}
	return resolve(c, diagnostics)
}

// Resolve is like [ServerConfig.Resolve].
func (c CallerConfig) Resolve() (CallerConfig, error) {
	diagnostics := c.Concurrency.validateSettingsField()
	if c.Budget != nil {
		diagnostics = append(diagnostics, validateSettingsField("budget", c.Budget.Kind, c.Budget.Settings)...)
	}
	if c.Throttle != nil {
		diagnostics = append(diagnostics, validateSettingsField("throttle", c.Throttle.Kind, c.Throttle.Settings)...)
	}
	return resolve(c, diagnostics)
}

// resolve applies the defaults and the validation of source's tags, unless its Settings fields had diagnostics.
func resolve[C any](source C, diagnostics diag.Diagnostics) (C, error) {
	if len(diagnostics) > 0 {
		return source, diagnostics
	}
	resolved, diagnostics := config.Resolve(&source, builtinRegistry())
	if len(diagnostics) > 0 {
		return source, diagnostics
	}
	return resolved, nil
}

func mustResolve[C any](resolved C, err error) C {
	if err != nil {
		panic(err)
	}
	return resolved
}

func (c *LimitConfig) validateSettingsField() diag.Diagnostics {
	if c == nil {
		return nil
	}
	return validateSettingsField("concurrency", c.Kind, c.Settings, adaptiveLimitKeys...)
}

// validateSettingsField checks the Settings field of the config at key, which no Registry need have seen.
func validateSettingsField[P any, Kind ~string](
	key string, kind Kind, settings Settings[P], sharedKeys ...string,
) diag.Diagnostics {
	if settings == nil || builtinRegistry().hasSettingsType(structTypeOf(settings)) {
		return nil
	}
	if builtinRegistry().findEntry(reflect.TypeFor[Settings[P]](), string(kind)) != nil {
		message := fmt.Sprintf("Kind is the built-in %q, but Settings is a %T", kind, settings)
		return diag.Diagnostics{{Path: key, Message: message, Hint: `set Kind to ""`}}
	}
	if err := validateSettingsType(settings, sharedKeys); err != nil {
		return diag.Diagnostics{{Path: key, Message: "has invalid Settings", Hint: err.Error()}}
	}
	return nil
}
