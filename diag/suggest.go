package diag

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// FindClosest returns the candidate of which word is most likely a typo, or "" if none is similar.
// It ignores letter case.
func FindClosest(word string, candidates []string) string {
	word = strings.ToLower(word)
	maxDistance := min(3, 1+len(word)/3)
	best, bestDistance := "", maxDistance+1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		isSubstring := strings.Contains(word, candidate) || strings.Contains(candidate, word)
		if isSubstring && min(len(word), len(candidate)) >= 4 {
			distance = min(distance, 2)
		}
		if distance < bestDistance {
			best = candidate
			bestDistance = distance
		}
	}
	return best
}

// Suggest returns the hint for a word that is not among candidates: the closest candidate, or else all of them.
func Suggest(word string, candidates []string) string {
	if closest := FindClosest(word, candidates); closest != "" {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	if len(candidates) == 0 {
		return "define it, or remove this reference"
	}
	return "use one of: " + strings.Join(candidates, ", ")
}
