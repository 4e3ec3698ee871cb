package spec

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/format"
	"example.com/qsim/internal/percentile"
	"example.com/qsim/sim"
)

// Distribution describes a random duration. Each Kind reads only the fields whose kinds tag names it.
// The zero value is a constant zero.
type Distribution struct {
	Kind  DistributionKind `key:"kind" is:"required"`
	Value time.Duration    `key:"value" kinds:"constant" is:"required,short" example:"\"10ms\""`
	Mean  time.Duration    `key:"mean" kinds:"exponential,gamma" is:"required,positive" example:"\"10ms\""`
	P50   time.Duration    `key:"p50" kinds:"lognormal" is:"required,positive" example:"\"10ms\""`
	P99   time.Duration    `key:"p99" kinds:"lognormal" is:"required,positive" example:"\"80ms\""`
	Min   time.Duration    `key:"min" kinds:"uniform,pareto" is:"required" example:"\"5ms\""`
	Max   time.Duration    `key:"max" kinds:"uniform" is:"required" example:"\"15ms\""`
	Shape float64          `key:"shape" kinds:"gamma,pareto" is:"required,positive" example:"2"`

	//nolint:lll // A struct tag cannot be wrapped.
	Components []MixtureComponent `key:"of" kinds:"mixture" is:"required" example:"[{ weight = 1, kind = \"constant\", value = \"10ms\" }]"`

	// Quantiles has keys such as p0, p50, p999 and p100.
	//
	//nolint:lll // A struct tag cannot be wrapped.
	Quantiles map[string]time.Duration `key:"quantiles" kinds:"empirical" example:"{ p0 = \"1ms\", p50 = \"8ms\", p99 = \"90ms\", p100 = \"1s\" }"`

	File  string `key:"file" kinds:"empirical"`
	Unit  string `key:"unit" kinds:"empirical"`
	Match string `key:"match" kinds:"empirical"`
	// Measured is the content of File. This package opens no file, so the code that decodes the table must set it.
	Measured sim.Distribution
}

// MixtureComponent is one distribution of a mixture. It is selected with probability proportional to Weight.
type MixtureComponent struct {
	Weight float64 `key:"weight" is:"required" max:"1e15" example:"1"`
	Distribution
}

// DistributionKind selects a family of distributions.
type DistributionKind uint8

// The families. Package sim documents each one, under the same name.
const (
	Constant DistributionKind = iota
	Exponential
	LogNormal
	Uniform
	Gamma
	Pareto
	Mixture
	Empirical
)

// Choices returns the name of each DistributionKind in an experiment file.
func (DistributionKind) Choices() []string {
	return []string{"constant", "exponential", "lognormal", "uniform", "gamma", "pareto", "mixture", "empirical"}
}

// Validate reports parameters that are inconsistent with each other.
func (d *Distribution) Validate(report diag.Reporter) {
	hasWeight := func(component MixtureComponent) bool { return component.Weight > 0 }
	switch {
	case d.Kind == LogNormal && d.P99 < d.P50:
		report("p99", fmt.Sprintf("p99 (%v) is less than p50 (%v)", d.P99, d.P50),
			fmt.Sprintf("set p99 to at least %q", d.P50))
	case d.Kind == Uniform && d.Max < d.Min:
		report("max", fmt.Sprintf("max (%v) is less than min (%v)", d.Max, d.Min),
			fmt.Sprintf("set max to at least %q", d.Min))
	case d.Kind == Pareto && d.Min == 0:
		report("min", "must be longer than zero", "increase it")
	case d.Kind == Mixture && !slices.ContainsFunc(d.Components, hasWeight):
		report("of", "has no component with a positive weight", "set at least one weight above 0")
	case d.Kind == Empirical && d.File != "" && d.Quantiles != nil:
		report("file", "cannot be combined with quantiles", "keep one of them (quantiles = false removes quantiles)")
	case d.Kind == Empirical && d.File == "" && (d.Unit != "" || d.Match != ""):
		report("file", "is missing, but unit and match apply only to a file", "add file, or remove unit and match")
	case d.Kind == Empirical && d.File == "":
		d.validateQuantiles(report)
	}
}

func (d *Distribution) validateQuantiles(report diag.Reporter) {
	if len(d.Quantiles) == 0 {
		report("quantiles", "is missing or empty",
			`add quantiles = { p50 = "8ms", p99 = "90ms" }, or file = "latencies.csv"`)
	}
	quantiles, invalidNames := d.parseQuantiles()
	for _, name := range invalidNames {
		report("quantiles."+name, "is not a quantile", "use keys from p0 to p100, with p999 for 99.9%")
	}
	for i := 1; i < len(quantiles); i++ {
		previous := quantiles[i-1]
		current := quantiles[i]
		path := "quantiles." + current.name
		switch {
		case current.Probability == previous.Probability:
			report(path, "is the same quantile as "+previous.name, "keep only one")
		case current.Value < previous.Value:
			report(path, fmt.Sprintf("%s (%v) is less than %s (%v)", current.name, current.Value, previous.name, previous.Value),
				fmt.Sprintf("set %s to at least %q", current.name, previous.Value))
		}
	}
}

type namedQuantile struct {
	name string
	sim.Quantile
}

// parseQuantiles returns the entries of d.Quantiles in order of probability, and the sorted keys that do not parse.
func (d *Distribution) parseQuantiles() (quantiles []namedQuantile, invalidNames []string) {
	for name, value := range d.Quantiles {
		probability, ok := percentile.Parse(name)
		if !ok {
			invalidNames = append(invalidNames, name)
			continue
		}
		// Samples, and so the results for a seed, are defined by percent / 100, whose last bit can differ from probability.
		const float64Digits = 15
		percent := format.RoundSignificant(100*probability, float64Digits)
		quantile := sim.Quantile{Probability: percent / 100, Value: value}
		quantiles = append(quantiles, namedQuantile{name: name, Quantile: quantile})
	}
	slices.Sort(invalidNames)
	slices.SortFunc(quantiles, func(a, b namedQuantile) int {
		return cmp.Or(cmp.Compare(a.Probability, b.Probability), cmp.Compare(a.name, b.name))
	})
	return quantiles, invalidNames
}

// Build returns the distribution that a valid d describes. If d is nil, it returns a constant zero.
func (d *Distribution) Build() sim.Distribution {
	if d == nil {
		return sim.Constant(0)
	}
	switch d.Kind {
	case Exponential:
		return sim.Exponential(d.Mean)
	case LogNormal:
		return sim.LogNormal(d.P50, d.P99)
	case Uniform:
		return sim.Uniform(d.Min, d.Max)
	case Gamma:
		return sim.Gamma(d.Mean, d.Shape)
	case Pareto:
		return sim.Pareto(d.Min, d.Shape)
	case Mixture:
		return d.buildMixture()
	case Empirical:
		return d.buildEmpirical()
	default:
		return sim.Constant(d.Value)
	}
}

func (d *Distribution) buildMixture() sim.Distribution {
	components := make([]sim.MixtureComponent, len(d.Components))
	for i, component := range d.Components {
		components[i] = sim.MixtureComponent{Weight: component.Weight, Distribution: component.Build()}
	}
	return sim.Mixture(components)
}

func (d *Distribution) buildEmpirical() sim.Distribution {
	if d.Measured != nil {
		return d.Measured
	}
	named, _ := d.parseQuantiles()
	quantiles := make([]sim.Quantile, len(named))
	for i := range named {
		quantiles[i] = named[i].Quantile
	}
	return sim.Empirical(quantiles)
}

// MeanSeconds returns the mean in seconds, or 0 if d is nil.
func (d *Distribution) MeanSeconds() float64 { return d.Build().Mean() / float64(time.Second) }
