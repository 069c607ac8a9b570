package displaytext

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Room is how likely it is that a page shows text just before a word, and
// keeps that text from accessibility tools. The more room, the less a word
// needs to look like a secret to be taken for one.
type Room int

const (
	NoRoom    Room = iota // the layout leaves none
	MaybeRoom             // the layout does not tell
	SeenRoom              // the word's line has a gap before it
)

const (
	shortestValue = `[\w%.~+/-]\S{3}` // of a parameter, so that x=1 is none
	shortestCode  = 6
	shortestToken = 16
)

var (
	restOfQuery = regexp.MustCompile(`^[\w%.~+/?#&=\[\]-]*?(?:[\w\]]=` + shortestValue + `|[?&][\w%.\[\]-]+=)`)
	restOfLogin = regexp.MustCompile(`^[^/?#@]+@` + hostPattern + `/`)

	// Tokens are written in these characters, which base64url and UUIDs have.
	tokenLike    = regexp.MustCompile(`[\w-]+`)
	alphanumeric = regexp.MustCompile(`[A-Za-z0-9]+`)
	ordinaryWord = regexp.MustCompile(`^[A-Z]?[a-z]+$`)
)

// IsURLTail reports whether a word may be the secret rest of a URL whose start
// is hidden. It goes by what comes before any URL that starts in the word:
//
//  1. With any room: name=value, a login before a host and a slash, or a path
//     that holds a token of 16 letters and digits.
//  2. With [MaybeRoom] or more: such a token alone, even with - and _ in it.
//  3. With [SeenRoom]: 6 letters or digits that are not cased as a word is.
func IsURLTail(word string, room Room) bool {
	word = strings.Map(dropInvisible, word)
	head := word
	if strings.ContainsAny(word, ":/?#") {
		if start := urlStart.FindStringIndex(word); start != nil {
			head = word[:start[0]]
		}
	}
	has := func(pattern *regexp.Regexp, is func(string) bool) bool {
		return len(head) >= shortestCode && slices.ContainsFunc(pattern.FindAllString(head, -1), is)
	}
	return strings.Contains(head, "=") && restOfQuery.MatchString(word) ||
		strings.Contains(head, "@") && restOfLogin.MatchString(word) ||
		strings.Contains(head, "/") && has(alphanumeric, isToken) ||
		room >= MaybeRoom && has(tokenLike, isToken) ||
		room >= SeenRoom && has(alphanumeric, isCode)
}

func isToken(s string) bool {
	return len(s) >= shortestToken && strings.ContainsFunc(s, unicode.IsLetter) && strings.ContainsFunc(s, unicode.IsDigit)
}

func isCode(s string) bool { return len(s) >= shortestCode && !ordinaryWord.MatchString(s) }

// DropURLTails removes, from the results of [RedactRuns], each word that starts
// with a run and is a URL's tail by [IsURLTail]. rooms has the room before each run.
func DropURLTails(runs []AppText, rooms []Room) {
	for i := range runs {
		own, _, _ := strings.Cut(runs[i].Shown, " ")
		if own == "" || !IsURLTail(own, rooms[i]) && !IsURLTail(wordFrom(runs[i:]), min(rooms[i], MaybeRoom)) {
			continue
		}
		for j, ended := i, false; j < len(runs) && !ended; j++ {
			var part string
			part, _, ended = strings.Cut(runs[j].Shown, " ")
			runs[j] = AppText{Shown: runs[j].Shown[len(part):], Redacted: runs[j].Redacted || part != ""}
		}
	}
}

// wordFrom returns the word that starts with the first run, or enough of it.
func wordFrom(runs []AppText) string {
	var word strings.Builder
	for _, run := range runs {
		part, _, ended := strings.Cut(run.Shown, " ")
		if word.WriteString(part); ended || word.Len() > MaxChars {
			break
		}
	}
	return word.String()
}

// RedactName is [RedactSpaced] for the name of an element in a web page. A name
// does not show where its runs began, so any of its words may be a URL's tail.
func RedactName(raw string) AppText {
	name := RedactSpaced(raw)
	words := strings.Fields(name.Shown)
	kept := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return IsURLTail(word, MaybeRoom) })
	if len(kept) < len(words) {
		return AppText{Shown: strings.Join(kept, " "), Redacted: true}
	}
	return name
}
