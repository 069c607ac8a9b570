package window

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/cases"

	"github.com/sendproof/sendproof/internal/displaytext"
)

const defaultBudget = 8192

// Cut returns [Snapshot.String] in at most budget bytes; 0 or less means 8,192.
// If that takes cutting, the result opens with a notice of how many lines are
// missing from its end, which names searchTool: the host's tool that calls
// [Snapshot.Search]. A budget too small for the notice, which takes about 70
// bytes and the tool's name, gives "".
func (s *Snapshot) Cut(budget int, searchTool string) string {
	if budget <= 0 {
		budget = defaultBudget
	}
	lines := s.lines()
	whole := strings.Join(lines, "\n")
	if len(whole) <= budget {
		return whole
	}
	if searchTool != "" {
		searchTool = " with " + searchTool
	}
	size := len(whole) + 1 // of the lines kept, each with the newline before it
	for kept, dropped := range slices.Backward(lines) {
		size -= len(dropped) + 1
		notice := fmt.Sprintf("[cut: the last %d of %d lines are left out; search the full result%s]", len(lines)-kept, len(lines), searchTool)
		if len(notice)+size <= budget {
			return strings.Join(append([]string{notice}, lines[:kept]...), "\n")
		}
	}
	return ""
}

// Search returns the lines of [Snapshot.String] that hold text, ignoring case.
// Quotes and backslashes may be given with or without their escapes. What was
// redacted or left out cannot be found.
func (s *Snapshot) Search(text string) []string {
	text = foldCase(text)
	quoted := displaytext.Quote(text)
	escaped := quoted[1 : len(quoted)-1]

	var matches []string
	for _, line := range s.lines() {
		if folded := foldCase(line); strings.Contains(folded, text) || strings.Contains(folded, escaped) {
			matches = append(matches, line)
		}
	}
	return matches
}

func foldCase(s string) string { return cases.Fold().String(s) }
