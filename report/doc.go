// Package report runs an [Analysis] and writes its results to a directory, as tables, figures and pages.
//
// Every command follows one sequence, which [Write] performs: lock the directory, load the checkpoint of an
// interrupted attempt, run the analysis, write each output to a staging area, and commit all files together.
// [StoredResults.Render] follows the same sequence, but loads the results instead of simulating them, which is how
// shards are merged and old results are rendered again.
//
// docs/results.md describes the files.
package report
