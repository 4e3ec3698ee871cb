package slurm

import (
	_ "embed"
	"strings"
	"text/template"

	"example.com/qsim/internal/format"
)

//go:embed submit.sh.tmpl
var scriptTemplate string

// scriptParams is the data of scriptTemplate, which reads its exported fields and methods by name.
// The directories and ExperimentPath are absolute.
type scriptParams struct {
	Program, JobName               string
	ExperimentPath, ExperimentText string
	ShardCount                     int
	OutputDirectory, WorkDirectory string
	RunFlags, SbatchOptions        []string
}

// Delimiter returns the prefix of the delimiters of the here-documents. It occurs in no value that they contain.
func (p scriptParams) Delimiter() string {
	values := []string{p.Program, p.ExperimentPath, p.ExperimentText, p.OutputDirectory, p.WorkDirectory}
	content := strings.Join(append(values, p.RunFlags...), "\n")
	delimiter := "__END"
	for strings.Contains(content, delimiter) {
		delimiter += "_"
	}
	return delimiter
}

// LastShardIndex returns the upper bound of the job array, which counts from 0.
func (p scriptParams) LastShardIndex() int { return p.ShardCount - 1 }

// LogOption returns the sbatch option that writes the log of a job to filePattern in WorkDirectory.
// It escapes each % in the directory, because sbatch expands them.
func (p scriptParams) LogOption(filePattern string) string {
	return "--output=" + strings.ReplaceAll(p.WorkDirectory, "%", "%%") + "/" + filePattern
}

func (p scriptParams) renderScript() string {
	functions := template.FuncMap{"quote": format.ShellQuote}
	parsed := template.Must(template.New("submit.sh").Funcs(functions).Parse(scriptTemplate))
	var script strings.Builder
	if err := parsed.Execute(&script, p); err != nil {
		panic(err) // Only a defect in the template can cause an error.
	}
	return script.String()
}
