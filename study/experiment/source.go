package experiment

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"path/filepath"
	"strings"

	"example.com/qsim/internal/config"
)

// Source is everything needed to rebuild a [Plan] without its files. Result directories store it as JSON.
type Source struct {
	// File is the name of the experiment file, without its directory.
	File string `json:"file"`
	// Text is the content of the file, in UTF-8, with every line terminated by LF.
	Text string `json:"text"`
	// Overrides records the calls of [Experiment.Set], in order.
	Overrides []Override `json:"set,omitempty"`
	// Variants is empty unless [Experiment.SelectVariants] filtered them.
	Variants []string `json:"variants,omitempty"`
	Inputs   []Input  `json:"inputs,omitempty"`
}

func newSource(path string, data []byte) Source {
	text := strings.TrimSuffix(config.DecodeText(data), "\n") + "\n"
	return Source{File: filepath.Base(path), Text: text}
}

// Parse parses s.Text and calls [Source.ApplyTo] on the result. Diagnostics name the file as parentPath/s.File.
func (s Source) Parse(parentPath string, options ...Option) (*Experiment, error) {
	e, err := Parse(filepath.Join(parentPath, s.File), []byte(s.Text), options...)
	if err != nil {
		return nil, err
	}
	s.ApplyTo(e)
	return e, nil
}

// ApplyTo gives e the overrides, variant selection and stored inputs of s.
// Because e then reads no input file, its plan can be rendered but not simulated.
func (s Source) ApplyTo(e *Experiment) {
	for _, override := range s.Overrides {
		e.Set(override.Path, override.Value)
	}
	e.SelectVariants(s.Variants...)
	e.UseStoredInputs(s.Inputs)
}

// presentationKeys are the top-level keys that affect how runs are shown and evaluated, but not the runs themselves.
var presentationKeys = []string{"title", "description", "check", "figure", "search"}

// fingerprintInput is hashed as JSON. Stored results contain the hash, so the keys and their order must not change.
type fingerprintInput struct {
	Root        *config.Node `json:"Root"`
	Overrides   *config.Node `json:"Set"`
	Variants    []string     `json:"Variants"`
	InputHashes []string     `json:"Inputs"`
	// Shorthands are the values that the JSON of Overrides omits.
	Shorthands []string `json:"Shorthands,omitempty"`
}

// Fingerprint returns a hash that differs between plans whose runs may differ. It ignores comments, formatting,
// the title, the description, checks, searches and figures.
func (p *Plan) Fingerprint() string {
	input := fingerprintInput{Variants: p.Variants}
	_, input.Root = p.root.Split(presentationKeys...)
	if _, overrides := p.Overrides.node.Split(presentationKeys...); overrides != nil && len(overrides.Fields) > 0 {
		input.Overrides = overrides
		input.Shorthands = overrides.ListShorthands()
	}
	for _, file := range p.Inputs {
		input.InputHashes = append(input.InputHashes, file.SHA256)
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(input) // Every Node can be marshaled, and writing to a hash cannot fail.
	return hex.EncodeToString(hash.Sum(nil))
}
