package displaytext

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Putting texts together makes words that nobody wrote, such as
// "Ann10:00Ready?". So a joined word needs more than a colon to be a URL.
var (
	urlInRuns  = regexp.MustCompile(`://|` + hostPattern + `[/?#]|[?#].*=`)
	urlInWords = regexp.MustCompile(`://|` + hostPattern + `(?:/|[?#][\w.-]*=)`)
)

// Markup can put a line break or a box inside a query, where it reads as a space.
var (
	startsParameter = regexp.MustCompile(`^[?&#]?[\w.%\[\]-]+=`)
	lacksValue      = regexp.MustCompile(`[?&#][\w.%\[\]-]+=$`)
)

// openQuery stands for any URL up to the start of its query.
const openQuery = "https://…?"

// continuesQuery reports whether word is likely the rest of the word before it:
// that is a URL with a query, and they meet at a parameter or at its value.
func continuesQuery(before, word string) bool {
	return strings.ContainsAny(before, "?#") && matchesVisible(urlInRuns, before) &&
		(matchesVisible(lacksValue, before) || startsParameter.MatchString(strings.Map(dropInvisible, word)))
}

// RedactRuns is [Redact] for texts that follow one another with nothing between
// them, as markup cuts a paragraph into runs. A URL is redacted as a whole,
// however many runs it spans, and even across a space if a later run goes on
// with its query. There is one result for each run. It keeps any space at its
// ends, so that the caller can join results, and has no limit on its length.
func RedactRuns(runs []string) []AppText {
	results := make([]AppText, len(runs))
	var word []string // the parts of the current word
	var owners []int  // the run of each part
	var before string // the last word
	var beforeOwner int
	endWord := func() {
		if len(word) == 0 {
			return
		}
		whole, left := strings.Join(word, ""), scrubParts(word)
		if owners[0] != beforeOwner && continuesQuery(before, whole) {
			clear(left)
			whole = openQuery + whole // which may go on again
		}
		before, beforeOwner = whole, owners[len(owners)-1]
		for i, shown := range left {
			r := &results[owners[i]]
			r.Shown, r.Redacted = r.Shown+shown, r.Redacted || shown != word[i]
		}
		word, owners = word[:0], owners[:0]
	}
	for i, run := range runs {
		for n, part := range strings.Split(strings.Map(cleanToSpace, run), " ") {
			if n > 0 {
				endWord()
				results[i].Shown += " "
			}
			if part != "" {
				word, owners = append(word, part), append(owners, i)
			}
		}
	}
	endWord()
	return results
}

func cleanToSpace(r rune) rune {
	if unicode.IsSpace(r) {
		return ' '
	}
	return cleanRune(r)
}

// scrubParts scrubs a word that is in parts, and returns what is left of each.
func scrubParts(word []string) []string {
	parts := slices.Clone(word)
	if len(parts) > 1 && matchesVisible(urlInRuns, strings.Join(parts, "")) {
		scrubAsOne(parts)
	}
	if first := slices.IndexFunc(parts, func(part string) bool { return matchesVisible(urlStart, part) }); first >= 0 {
		scrubAsOne(parts[first:])
	}
	for i, part := range parts {
		parts[i] = scrubURLs(part)
	}
	return parts
}

func matchesVisible(pattern *regexp.Regexp, word string) bool {
	return strings.ContainsAny(word, ":/?#") && pattern.MatchString(strings.Map(dropInvisible, word))
}

// scrubAsOne scrubs the joined parts in place. The first part that changes gets
// all that is left of the word, and the parts after it get nothing.
func scrubAsOne(parts []string) {
	left := scrubURLs(strings.Join(parts, ""))
	for i, part := range parts {
		rest, unchanged := strings.CutPrefix(left, part)
		if !unchanged || i == len(parts)-1 {
			parts[i], rest = left, ""
		}
		left = rest
	}
}

// RedactSpaced is [Redact] for a text in which a space may lie inside a URL. A
// browser makes an element's name from its runs, and puts a space between some
// of them. If the words after a URL's start would hold a secret when read
// without spaces, the text ends with "…" where that secret would begin.
func RedactSpaced(raw string) AppText {
	plain := Redact(raw)
	if plain.LeftOut > 0 || !strings.ContainsAny(raw, "/?#") {
		return plain
	}
	words := strings.Fields(strings.Map(dropInvisible, Clean(raw)))
	first := firstURLWord(words)
	url := scrubURLs(strings.Join(words[first:], " "))
	allowed := scrubURLs(strings.Join(words[first:], ""))
	for i, r := range url {
		rest, ok := strings.CutPrefix(allowed, string(r))
		if !ok && r != ' ' {
			kept := slices.Concat(words[:first], []string{strings.TrimSpace(url[:i]) + "…"})
			return AppText{Shown: strings.Join(kept, " "), Redacted: true}
		}
		allowed = rest
	}
	return plain
}

// firstURLWord returns the index of the word in which a URL starts, if spaces
// are ignored. Without a URL it returns len(words).
func firstURLWord(words []string) int {
	found := urlInWords.FindStringIndex(strings.Join(words, ""))
	end := 0
	for i, word := range words {
		end += len(word)
		// The match can begin at "://", which needs the scheme before it.
		if found != nil && end >= found[0] || scrubURLs(word) != word {
			return i
		}
	}
	return len(words)
}
