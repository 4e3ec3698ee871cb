package experiment

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
)

// variant is a named patch over the file. The patch of the baseline is nil.
type variant struct {
	name  string
	patch *config.Node
}

// readVariants returns the baseline followed by the valid entries of the table variant.
func (p *planner) readVariants() []variant {
	const expectedForm = "[variant.NAME], followed by PATH = VALUE"
	variants := []variant{{name: Baseline}}
	table := p.global.At("variant")
	if !p.requireTable(table, expectedForm) || !p.requireWithinLimit(table) {
		return variants
	}
	for _, field := range table.Fields {
		if !p.requireTable(field.Value, expectedForm) {
			continue
		}
		switch {
		case strings.EqualFold(field.Key, Baseline):
			p.report(field.Value, "", "is reserved for the file without any variant", "rename this variant, or remove it")
		case strings.ContainsFunc(field.Key, unicode.IsControl):
			p.report(table, "", fmt.Sprintf("the name %q contains a control character", field.Key), "rename the variant")
		default:
			variants = append(variants, variant{name: field.Key, patch: p.rejectGlobalTables(field.Value, "a variant")})
		}
	}
	return variants
}

func listVariantNames(variants []variant) []string {
	names := make([]string, len(variants))
	for i, variant := range variants {
		names[i] = variant.name
	}
	return names
}

// selectVariants returns the names of the requested variants, in the order and letter case of the file.
// If requested is empty, it returns all of them.
func (p *planner) selectVariants(variants []variant, requested []string) []string {
	names := listVariantNames(variants)
	if len(requested) == 0 {
		return names
	}
	for _, name := range requested {
		if indexFold(names, name) < 0 {
			p.diagnostics = append(p.diagnostics, diag.Diagnostic{
				File:    "--variant",
				Path:    name,
				Message: "there is no such variant",
				Hint:    diag.Suggest(name, names),
			})
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return indexFold(requested, name) < 0 })
}

// findOverriddenBySweep returns a warning for each value of a variant that one of axes replaces.
func findOverriddenBySweep(variants []variant, axes []Axis) diag.Diagnostics {
	var warnings diag.Diagnostics
	for _, variant := range variants {
		for _, axis := range axes {
			if node := variant.patch.At(axis.Path); node != nil && node.Kind != config.Table {
				message := "has no effect, since the sweep overrides " + axis.Path
				warnings = append(warnings, node.NewDiagnostic("", message, "remove it from the variant or the sweep"))
			}
		}
	}
	return warnings
}
